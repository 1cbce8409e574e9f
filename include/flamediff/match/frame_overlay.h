#pragma once

#include <deque>
#include <functional>
#include <span>

#include "flamediff/profile/profile.h"

namespace flamediff {

/// A copy-on-write view of one profile's frames. References to frames stay valid.
class FrameOverlay {
 public:
  explicit FrameOverlay(const Profile& profile) : profile_(&profile) {}

  [[nodiscard]] const Profile& get_profile() const { return *profile_; }
  /// The side of the profile's first run.
  [[nodiscard]] Side get_side() const { return profile_->runs.front().side; }
  /// Owns the text of edited frames.
  [[nodiscard]] StringArena& get_strings() { return strings_; }

  [[nodiscard]] FrameId size() const { return static_cast<FrameId>(profile_->frames.size()); }

  [[nodiscard]] const Frame& operator[](FrameId id) const {
    return copies_by_frame_.empty() || copies_by_frame_[id] == nullptr ? profile_->frames[id]
                                                                       : *copies_by_frame_[id];
  }

  /// Calls `visit(id, frame)` for each frame. `visit` may edit that frame.
  template <typename Visit>
  void for_each_frame(Visit visit) const {
    for (FrameId id = 0; id < size(); ++id) visit(id, (*this)[id]);
  }

  [[nodiscard]] Frame& edit_frame(FrameId id) {
    if (copies_by_frame_.empty()) copies_by_frame_ = FlatArray<Frame*>(size());
    Frame*& copy = copies_by_frame_[id];
    if (copy == nullptr) copy = &copies_.emplace_back(profile_->frames[id]);
    return *copy;
  }

 private:
  const Profile* profile_;
  StringArena strings_;
  std::deque<Frame> copies_;
  FlatArray<Frame*> copies_by_frame_;
};

struct FrameReference {
  std::uint32_t profile_index;
  FrameId frame;

  auto operator<=>(const FrameReference&) const = default;
};

/// Calls `job(index)` for each overlay, in parallel if the profiles are large.
void run_for_each_profile(std::span<const FrameOverlay> overlays,
                          const std::function<void(std::size_t)>& job);

}  // namespace flamediff

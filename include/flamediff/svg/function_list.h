#pragma once

#include <cstdint>
#include <vector>

#include "flamediff/svg/scene.h"

namespace flamediff {

/// Numbers the functions that the viewer's data lists. The root is 0, so the first function is 1.
class FunctionList {
 public:
  /// Lists those with a box and those of the findings, then others within `extra_bytes`.
  FunctionList(const Scene& scene, std::size_t extra_bytes);

  [[nodiscard]] bool has_every_function() const { return has_every_function_; }

  [[nodiscard]] bool contains(FrameId frame) const {
    return frame == kNoFrame || number_by_frame_[frame] != 0;
  }
  [[nodiscard]] std::uint32_t get_number(FrameId frame) const {
    return frame == kNoFrame ? 0 : number_by_frame_[frame];
  }
  [[nodiscard]] const std::vector<FrameId>& get_frames() const { return frames_; }

 private:
  void add_function(FrameId frame);

  FlatArray<std::uint32_t> number_by_frame_;
  std::vector<FrameId> frames_;
  bool has_every_function_ = false;
};

}  // namespace flamediff

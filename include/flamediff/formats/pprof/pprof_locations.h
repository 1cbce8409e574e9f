#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "flamediff/formats/id_index.h"
#include "flamediff/formats/pprof/pprof_message.h"
#include "flamediff/profile/profile_builder.h"

namespace flamediff::pprof {

/// Converts location ids to frames. A location has several if calls were inlined.
class LocationTable {
 public:
  struct Entry {
    FrameId frame;
    std::uint32_t line;
    bool is_dropped;            ///< By `drop_frames`, with its callees.
    bool is_unsymbolized_main;  ///< An address in the main binary that has no function.
  };

  struct Stack {
    std::span<const FrameId> frames;  ///< Root first.
    std::uint32_t leaf_entry = 0;     ///< An index in `get_entries()`, unless `frames` is empty.
  };

  /// Throws FormatError if the tables are inconsistent.
  LocationTable(const Tables& tables, ProfileBuilder& builder);

  /// `location_ids` is leaf first. The frames are written to `storage`.
  [[nodiscard]] Stack resolve_stack(std::span<const std::uint64_t> location_ids,
                                    std::vector<FrameId>& storage) const;

  [[nodiscard]] std::span<const Entry> get_entries() const { return entries_; }

 private:
  void mark_dropped_frames(const Tables& tables, const Profile& profile);
  [[nodiscard]] std::uint32_t get_location_index(std::uint64_t id) const;
  [[nodiscard]] Stack resolve_general_stack(std::span<const std::uint64_t> location_ids,
                                            std::vector<FrameId>& storage) const;

  IdIndex location_indices_;
  std::vector<std::uint32_t> entry_offsets_{0};  ///< By location index, and one more.
  std::vector<Entry> entries_;                   ///< Those of a location are outermost first.
  /// By location id, for small ids: the frame if there is just one and it is kept, or kNoFrame.
  std::vector<FrameId> single_frames_;
};

}  // namespace flamediff::pprof

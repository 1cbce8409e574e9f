#pragma once

#include "flamediff/layout/layout.h"

namespace flamediff {

/// A branch that was considered for the picture. Every child of an included one is a candidate.
struct Candidate {
  Branch branch;
  std::uint32_t parent = 0;
  std::uint32_t first_child = 0;
  std::uint32_t child_count = 0;
  bool is_included = false;  ///< In the viewer's data.
  bool is_drawn = false;     ///< In the static picture.
};

struct Selection {
  FlatArray<Candidate> candidates;  ///< The root is first.
  std::size_t included_count = 0;
};

/// Selects the frames to draw and to include for zooming. The search is best first, so its time
/// depends on the size of the picture and not on that of the tree.
[[nodiscard]] Selection select_frames(const StackView& view, const LayoutOptions& options);

}  // namespace flamediff

#pragma once

#include <string_view>
#include <vector>

#include "flamediff/io/input.h"
#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// One rectangle of a flame graph, with its position in the call tree.
struct DrawnFrame {
  NodeId node;
  std::size_t parent_index;  ///< Lower than this frame's index. The root has index 0.
  double total;
};

/// Adds each frame's self cost: its total minus those of its drawn children. Throws if they exceed
/// it by more than `rounding_error` for each frame.
void add_drawn_frames(const std::vector<DrawnFrame>& frames, double rounding_error,
                      ProfileBuilder& builder);

/// Records that the graph omits frames whose total is below `threshold`.
void set_drawing_threshold(double threshold, ProfileBuilder& builder);

/// Reads the JSON that flamediff embeds in its own graphs.
void parse_embedded_graph_data(Input& json, ProfileBuilder& builder);

/// The error for a graph that shows two profiles.
[[nodiscard]] Error make_differential_graph_error(std::string_view file_name);

}  // namespace flamediff

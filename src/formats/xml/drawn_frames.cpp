#include "flamediff/formats/xml/drawn_frames.h"

#include "flamediff/base/number.h"

namespace flamediff {

void add_drawn_frames(const std::vector<DrawnFrame>& frames, double rounding_error,
                      ProfileBuilder& builder) {
  std::vector<double> child_totals(frames.size());
  std::vector<double> tolerances(frames.size(), rounding_error);
  for (std::size_t i = 1; i < frames.size(); ++i) {
    child_totals[frames[i].parent_index] += frames[i].total;
    tolerances[frames[i].parent_index] += rounding_error;
  }
  const Profile& profile = builder.get_profile();
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const double self_cost = frames[i].total - child_totals[i];
    const double floating_point_error = 1e-13 * frames[i].total;
    if (self_cost > floating_point_error) builder.add_sample(frames[i].node, {self_cost});
    if (self_cost >= -(tolerances[i] + floating_point_error)) continue;
    const NodeId node = frames[i].node;
    throw Error("{}: the flame graph is inconsistent: '{}' has {}, but its children have {}",
                profile.source,
                node == kRoot ? "all" : profile.frames[profile.tree[node].frame].text,
                format_plain_number(frames[i].total), format_plain_number(child_totals[i]));
  }
}

void set_drawing_threshold(double threshold, ProfileBuilder& builder) {
  builder.finish_run().reporting_threshold = threshold;
  builder.get_profile().notes.emplace_back(
      "A flame graph omits its narrowest frames; their cost counts as their callers' self cost.");
}

Error make_differential_graph_error(std::string_view file_name) {
  return Error(
      "{}: this flame graph already compares two profiles; use a graph of each, or the "
      "profiles that it was drawn from",
      file_name);
}

}  // namespace flamediff

#include <utility>
#include <vector>

#include "flamediff/formats/input_format.h"
#include "flamediff/formats/json/v8_nodes.h"

namespace flamediff {

DetectionScore score_cpuprofile_header(const InputHeader& header) {
  const JsonOutline& json = header.json;
  if (json.has_path("nodes[].callFrame") || json.has_path("head.hitCount") ||
      json.has_path("head.children[].hitCount") || json.has_path("timeDeltas")) {
    return DetectionScore::kStructure;
  }
  // A long array of samples may precede the nodes.
  return json.has_path("samples") && json.has_path("startTime") ? DetectionScore::kHeuristic
                                                                : DetectionScore::kNone;
}

void parse_cpuprofile(Input& input, const ReadOptions& /*options*/, ProfileBuilder& builder) {
  V8Nodes nodes;
  V8NodeParser node_parser(builder, nodes);
  V8IntervalEstimator interval_estimator;
  IdIndex sampled_ids;
  std::vector<std::pair<std::uint32_t, double>> sample_counts;  // By index in `sampled_ids`.

  JsonRoutes routes;
  node_parser.add_flat_routes(routes, "nodes");
  node_parser.add_nested_routes(routes);
  routes.add_route("samples[]").on_number = [&](double number) {
    const std::uint32_t id = to_json_index(number);
    if (const std::optional<std::uint32_t> index = sampled_ids.find_index(id)) {
      ++sample_counts[*index].second;
    } else {
      sampled_ids.add_id(id);
      sample_counts.emplace_back(id, 1);
    }
  };
  routes.add_route("timeDeltas[]").on_number = [&](double microseconds) {
    interval_estimator.add_time_delta(microseconds);
  };
  routes.parse(input);

  // Samples have equal weights: tools disagree on which sample a time delta belongs to.
  const V8Tree tree(nodes, builder);
  if (sample_counts.empty()) {
    for (const V8Nodes::Node& node : nodes.nodes) {
      if (node.self_value > 0) sample_counts.emplace_back(node.id, node.self_value);
    }
  }
  for (const auto& [id, count] : sample_counts)
    builder.add_sample(tree.get_node(id), {count, count});
  builder.get_profile().interval = interval_estimator.get_interval();
}

}  // namespace flamediff

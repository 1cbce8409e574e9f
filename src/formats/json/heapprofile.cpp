#include <algorithm>
#include <vector>

#include "flamediff/base/limits.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/json/v8_nodes.h"

namespace flamediff {

DetectionScore score_heapprofile_header(const InputHeader& header) {
  const JsonOutline& json = header.json;
  return json.has_path("head.selfSize") || json.has_path("head.callFrame") ||
                 json.has_path("samples[].ordinal")
             ? DetectionScore::kStructure
             : DetectionScore::kNone;
}

void parse_heapprofile(Input& input, const ReadOptions& /*options*/, ProfileBuilder& builder) {
  V8Nodes nodes;
  V8NodeParser node_parser(builder, nodes);
  std::vector<double> sample_sizes;

  JsonRoutes routes;
  node_parser.add_nested_routes(routes);
  routes.add_route("samples[].size").on_number = [&](double size) {
    if (size >= 1 && size <= limits::kAmount) sample_sizes.push_back(size);
  };
  routes.parse(input);

  const V8Tree tree(nodes, builder);
  for (const V8Nodes::Node& node : nodes.nodes) {
    if (node.self_value > 0) builder.add_sample(tree.get_node(node.id), {node.self_value});
  }
  builder.get_profile().unit = parse_unit("bytes");
  Run& run = builder.finish_run();
  if (run.stacks.empty()) {
    throw Error(
        "{}: no sampled object was alive when the heap profile was written; record with "
        "a smaller --heap-prof-interval",
        input.get_name());
  }
  // A sample's size is the sampling interval, unless the object is larger than that. Such objects
  // are almost always sampled and add little variance, so the median is used, not the mean.
  if (!sample_sizes.empty()) {
    const auto median = sample_sizes.begin() + std::ssize(sample_sizes) / 2;
    std::ranges::nth_element(sample_sizes, median);
    run.sampling = SampleWeight{*median};
  }
}

}  // namespace flamediff

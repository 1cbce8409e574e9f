#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "flamediff/base/limits.h"
#include "flamediff/base/scan.h"
#include "flamediff/formats/xml/drawn_frames.h"
#include "flamediff/io/json_routes.h"

namespace flamediff {
namespace {

/// The leading fields of an element of `boxes`. Trailing zeros are omitted in the JSON.
enum BoxField : std::uint8_t {
  kBoxFunction,
  kBoxFlags,
  kBoxPopCount,
  kBoxTotal = 5,
  kBoxFieldCount
};
constexpr std::uint32_t kHasParentTotalFlag = 2;
constexpr std::uint32_t kHasOmittedChildrenFlag = 16;

struct EmbeddedFunction {
  std::string name;
  std::size_t affixes_index = 0;
};

struct EmbeddedGraph {
  std::vector<std::array<double, kBoxFieldCount>> boxes;  ///< Depth first.
  std::vector<EmbeddedFunction> functions;
  std::vector<std::vector<std::string>> affixes;  ///< Prefix, suffix and location.
  std::string unit_name;
  std::string first_unit_suffix;
  double unit_size = 1;
  std::optional<double> sample_weight;
  bool has_two_sides = false;
  bool is_reversed = false;
  bool has_estimated_paths = false;
};

double check_embedded_number(double number) {
  if (number >= 0 && number <= limits::kAmount) return number;
  throw JsonContentError("a value in the graph's data is negative or too large");
}

EmbeddedGraph parse_embedded_json(Input& json) {
  EmbeddedGraph graph;
  JsonRoutes routes;
  std::size_t field_index = 0;
  routes.add_route("boxes[]").on_open = [&] {
    graph.boxes.emplace_back();
    field_index = 0;
  };
  routes.add_route("boxes[][]").on_number = [&](double number) {
    if (field_index <= kBoxPopCount) number = to_json_index(number);
    if (field_index < kBoxFieldCount)
      graph.boxes.back()[field_index] = check_embedded_number(number);
    ++field_index;
  };
  routes.add_route("functions[]").on_open = [&] {
    graph.functions.emplace_back();
    field_index = 0;
  };
  JsonRoute& function_field = routes.add_route("functions[][]");
  function_field.ignores_other_types = true;
  function_field.on_string = [&](std::string_view text) {
    if (field_index++ == 0) graph.functions.back().name = text;
  };
  function_field.on_number = [&](double number) {
    if (field_index++ == 1) graph.functions.back().affixes_index = to_json_index(number);
  };
  routes.add_route("places[]").on_open = [&] { graph.affixes.emplace_back(); };
  routes.add_route("places[][]").on_string = [&](auto text) {
    graph.affixes.back().emplace_back(text);
  };
  routes.add_route("unit.noun").on_string = [&](auto noun) { graph.unit_name = trim(noun); };
  routes.add_route("unit.size").on_number = [&](double size) { graph.unit_size = size; };
  JsonRoute& step_field = routes.add_route("unit.steps[][]");
  step_field.ignores_other_types = true;
  step_field.on_string = [&](std::string_view suffix) {
    if (graph.first_unit_suffix.empty()) graph.first_unit_suffix = trim(suffix);
  };
  routes.add_route("sampleWeight").on_number = [&](double weight) {
    graph.sample_weight = check_embedded_number(weight);
  };
  routes.add_route("hasTwoSides").on_boolean = [&](bool flag) { graph.has_two_sides = flag; };
  routes.add_route("isReversed").on_boolean = [&](bool flag) { graph.is_reversed = flag; };
  routes.add_route("hasEstimatedPaths").on_boolean = [&](bool flag) {
    graph.has_estimated_paths = flag;
  };
  routes.parse(json);
  return graph;
}

/// Times and sizes have no noun; the first suffix gives their dimension.
Unit get_embedded_unit(const EmbeddedGraph& graph) {
  // `units` is what samples are called when one weighs more than 1.
  if (graph.unit_name == "units") return {};
  if (!graph.unit_name.empty()) return parse_unit(graph.unit_name);
  for (const char* const name : {"ns", "us", "ms", "s", "B", "kB", "MB"}) {
    if (const Unit unit = parse_unit(name);
        unit.size == graph.unit_size &&
        unit.dimension == parse_unit(graph.first_unit_suffix).dimension) {
      return unit;
    }
  }
  return {};
}

FrameId intern_embedded_function(const EmbeddedGraph& graph, std::size_t number,
                                 ProfileBuilder& builder) {
  const std::string& source = builder.get_profile().source;
  if (number == 0 || number > graph.functions.size()) {
    throw Error("{}: the graph's data is corrupt: function {} is undefined", source, number);
  }
  const auto& [name, index] = graph.functions[number - 1];
  if (index >= graph.affixes.size() || graph.affixes[index].size() < 3) {
    throw Error("{}: the graph's data is corrupt: location {} is undefined", source, index);
  }
  const std::vector<std::string>& affixes = graph.affixes[index];
  const std::string text = affixes[0] + name + affixes[1];
  Frame frame{text, name, affixes[2]};
  frame.location_in_text = !affixes[2].empty() && (affixes[0] + affixes[1]).contains(affixes[2]);
  return builder.intern_frame(frame);
}

}  // namespace

void parse_embedded_graph_data(Input& json, ProfileBuilder& builder) {
  const EmbeddedGraph graph = parse_embedded_json(json);
  Profile& profile = builder.get_profile();
  if (graph.has_two_sides) throw make_differential_graph_error(profile.source);
  if (graph.is_reversed) {
    throw Error("{}: this graph was drawn with --reverse; use one drawn without", profile.source);
  }
  std::vector<DrawnFrame> frames;
  std::vector<std::size_t> path;
  bool omits_frames = false;
  for (const auto& box : graph.boxes) {
    const auto flags = static_cast<std::uint32_t>(box[kBoxFlags]);
    omits_frames = omits_frames || (flags & kHasOmittedChildrenFlag) != 0;
    DrawnFrame frame{kRoot, 0, box[kBoxTotal]};
    if (!frames.empty()) {
      const auto pop_count = static_cast<std::size_t>(box[kBoxPopCount]);
      if (pop_count >= path.size()) {
        throw Error("{}: the graph's data is corrupt: box {} has no parent", profile.source,
                    frames.size());
      }
      path.resize(path.size() - pop_count);
      const DrawnFrame& parent = frames[frame.parent_index = path.back()];
      const auto function_number = static_cast<std::size_t>(box[kBoxFunction]);
      frame.node = builder.insert_node(parent.node,
                                       intern_embedded_function(graph, function_number, builder));
      if ((flags & kHasParentTotalFlag) != 0) frame.total = parent.total;
    }
    path.push_back(frames.size());
    frames.push_back(frame);
  }
  add_drawn_frames(frames, 0, builder);
  profile.unit = get_embedded_unit(graph);
  profile.has_estimated_paths = graph.has_estimated_paths;
  if (omits_frames) {
    set_drawing_threshold(std::ranges::min(frames, {}, &DrawnFrame::total).total, builder);
  }
  if (const std::optional<double> weight = graph.sample_weight) {
    builder.finish_run().sampling =
        *weight > 0 ? SamplingModel(SampleWeight{*weight}) : ExactCounts{};
  }
}

}  // namespace flamediff

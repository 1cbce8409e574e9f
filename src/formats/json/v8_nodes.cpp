#include "flamediff/formats/json/v8_nodes.h"

#include <algorithm>

#include "flamediff/base/limits.h"
#include "flamediff/base/scan.h"

namespace flamediff {

void V8NodeParser::add_flat_routes(JsonRoutes& routes, const std::string& array_path) {
  const std::string path = array_path + "[]";
  add_node_routes(routes, path);
  add_frame_routes(routes, path + ".callFrame", 1);
  routes.add_route(path + ".children[]").on_number = [this](double id) {
    get_open_node().child_ids.push_back(to_json_index(id));
  };
}

void V8NodeParser::add_nested_routes(JsonRoutes& routes) {
  add_node_routes(routes, "head");
  add_frame_routes(routes, "head.callFrame", 1);
  add_frame_routes(routes, "head", 0);
  routes.add_route("head.children").elements = &routes.add_route("head");
}

void V8NodeParser::add_node_routes(JsonRoutes& routes, const std::string& path) {
  routes.add_route(path).on_open = [this] { open_node(); };
  routes.add_route(path).on_close = [this] { close_node(); };
  routes.add_route(path + ".id").on_number = [this](double id) {
    get_open_node().id = to_json_index(id);
  };
  routes.add_route(path + ".parent").on_number = [this](double id) {
    get_open_node().parent_id = to_json_index(id);
  };
  for (const char* const member : {".hitCount", ".selfSize"}) {
    routes.add_route(path + member).on_number = [this](double value) {
      if (value < 0 || value > limits::kAmount) {
        throw JsonContentError("hitCount or selfSize is negative or too large");
      }
      get_open_node().self_value = value;
    };
  }
  const std::string tick_path = path + ".positionTicks[]";
  routes.add_route(tick_path).on_open = [this] { get_open_node().line_ticks.emplace_back(); };
  routes.add_route(tick_path + ".line").on_number = [this](double line) {
    get_open_node().line_ticks.back().line = to_json_index(std::max(line, 0.0));
  };
  routes.add_route(tick_path + ".ticks").on_number = [this](double tick_count) {
    get_open_node().line_ticks.back().value = to_json_index(tick_count);
  };
}

void V8NodeParser::add_frame_routes(JsonRoutes& routes, const std::string& path,
                                    double position_offset) {
  routes.add_route(path + ".functionName").on_string = [this](std::string_view name) {
    get_open_node().name = name;
  };
  routes.add_route(path + ".url").on_string = [this](std::string_view url) {
    get_open_node().url = url;
  };
  routes.add_route(path + ".lineNumber").on_number = [this, position_offset](double line) {
    get_open_node().line = line + position_offset;
  };
  routes.add_route(path + ".columnNumber").on_number = [this, position_offset](double column) {
    get_open_node().column = column + position_offset;
  };
}

void V8NodeParser::open_node() {
  if (++depth_ > open_nodes_.size()) open_nodes_.emplace_back();
  OpenNode& node = get_open_node();
  node.id = node.parent_id = std::nullopt;
  node.name.clear();
  node.url.clear();
  node.child_ids.clear();
  node.line_ticks.clear();
  node.line = node.column = node.self_value = 0;
}

void V8NodeParser::close_node() {
  OpenNode& node = get_open_node();
  // Heap profiles from before V8 7.1 have nested nodes without ids.
  const bool is_nested = open_nodes_.size() > 1;
  if (!node.id && !is_nested) throw JsonContentError("a node has no id");
  const std::uint32_t id = node.id.value_or(static_cast<std::uint32_t>(output_.nodes.size()));
  const FrameId frame = node.name == "(root)" ? kNoFrame : intern_frame(node);
  output_.nodes.push_back({id, frame, node.self_value});
  for (const std::uint32_t child_id : node.child_ids) output_.edges.push_back({id, child_id});
  if (node.parent_id) output_.edges.push_back({*node.parent_id, id});
  for (const LineValue& ticks : node.line_ticks) {
    if (frame != kNoFrame) output_.line_ticks.push_back({frame, ticks.line, ticks.value});
  }
  if (--depth_ > 0) get_open_node().child_ids.push_back(id);
}

FrameId V8NodeParser::intern_frame(const OpenNode& node) {
  const std::string_view name = node.name.empty() ? "(anonymous)" : std::string_view(node.name);
  std::string_view url = node.url;
  take_prefix(url, "file://");
  text_.assign(name).append(url.empty() ? "" : " ").append(url);
  Frame frame{text_, name, url};
  frame.location_in_text = frame.text_is_synthetic = !url.empty();
  // The position is that of the definition, so it distinguishes methods with the same name.
  if (node.line > 0) {
    frame.identity = node.name.empty() ? Identity::kAnonymous : Identity::kDefinition;
    frame.position = {to_json_index(node.line), to_json_index(std::max(node.column, 0.0))};
  }
  return builder_.intern_frame(frame);
}

V8Tree::V8Tree(const V8Nodes& nodes, ProfileBuilder& builder)
    : source_(builder.get_profile().source) {
  constexpr std::uint32_t kNoIndex = kNoFrame;
  const std::size_t node_count = nodes.nodes.size();
  for (const V8Nodes::Node& node : nodes.nodes) {
    if (!indices_.add_id(node.id))
      throw Error("{}: two nodes have the same id, {}", source_, node.id);
  }
  std::vector<std::uint32_t> parents(node_count, kNoIndex);
  for (const V8Nodes::Edge& edge : nodes.edges) {
    parents[get_index(edge.child_id)] = get_index(edge.parent_id);
  }
  tree_nodes_.assign(node_count, kNoIndex);
  std::vector<std::uint32_t> pending_indices;
  for (std::uint32_t start = 0; start < node_count; ++start) {
    for (std::uint32_t index = start; index != kNoIndex && tree_nodes_[index] == kNoIndex;
         index = parents[index]) {
      pending_indices.push_back(index);
      if (pending_indices.size() > node_count) throw Error("{}: nodes form a cycle", source_);
    }
    for (; !pending_indices.empty(); pending_indices.pop_back()) {
      const std::uint32_t index = pending_indices.back();
      const NodeId parent = parents[index] == kNoIndex ? kRoot : tree_nodes_[parents[index]];
      const FrameId frame = nodes.nodes[index].frame;
      tree_nodes_[index] = frame == kNoFrame ? parent : builder.insert_node(parent, frame);
    }
  }
  for (const LineValue& ticks : nodes.line_ticks) {
    builder.add_line_value(ticks.frame, ticks.line, ticks.value);
  }
}

std::uint32_t V8Tree::get_index(std::uint32_t id) const {
  if (const std::optional<std::uint32_t> index = indices_.find_index(id)) return *index;
  throw Error("{}: node {} is used, but is not among the nodes", source_, id);
}

}  // namespace flamediff

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flamediff/formats/id_index.h"
#include "flamediff/formats/metric.h"
#include "flamediff/io/json_routes.h"
#include "flamediff/profile/profile_builder.h"

// The call tree representation that .cpuprofile, .heapprofile and Chrome traces share.

namespace flamediff {

/// The nodes of one profile, in file order. A parent may follow its children.
struct V8Nodes {
  struct Node {
    std::uint32_t id;
    FrameId frame;      ///< kNoFrame for `(root)`.
    double self_value;  ///< `hitCount` or `selfSize`.
  };
  struct Edge {
    std::uint32_t parent_id;
    std::uint32_t child_id;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<LineValue> line_ticks;  ///< From `positionTicks`.
};

/// Parses node objects, whose members may arrive in any order.
class V8NodeParser {
 public:
  /// Parsed nodes are appended to `output`.
  V8NodeParser(ProfileBuilder& builder, V8Nodes& output) : builder_(builder), output_(output) {}

  /// For nodes in an array, linked by the ids in `children` or `parent`.
  void add_flat_routes(JsonRoutes& routes, const std::string& array_path);

  /// For nodes nested through `children` under `head`. The frame's members are in `callFrame`,
  /// or in the node itself in the oldest .cpuprofile layout.
  void add_nested_routes(JsonRoutes& routes);

 private:
  struct OpenNode {
    std::optional<std::uint32_t> id;
    std::optional<std::uint32_t> parent_id;
    std::string name;
    std::string url;
    double line = 0;  ///< 1-based, like `column`.
    double column = 0;
    double self_value = 0;
    std::vector<std::uint32_t> child_ids;
    std::vector<LineValue> line_ticks;
  };

  OpenNode& get_open_node() { return open_nodes_[depth_ - 1]; }
  void add_node_routes(JsonRoutes& routes, const std::string& path);
  void add_frame_routes(JsonRoutes& routes, const std::string& path, double position_offset);
  void open_node();
  void close_node();
  FrameId intern_frame(const OpenNode& node);

  ProfileBuilder& builder_;
  V8Nodes& output_;
  std::string text_;
  std::vector<OpenNode> open_nodes_;  ///< Reused, so that the strings keep their capacity.
  std::size_t depth_ = 0;
};

/// Inserts a profile's nodes into the builder's tree, and maps their ids to tree nodes.
class V8Tree {
 public:
  /// Throws if ids repeat, an edge has an undefined id, or the edges form a cycle.
  V8Tree(const V8Nodes& nodes, ProfileBuilder& builder);

  /// Throws if no node has this `id`.
  [[nodiscard]] NodeId get_node(std::uint32_t id) const { return tree_nodes_[get_index(id)]; }

 private:
  [[nodiscard]] std::uint32_t get_index(std::uint32_t id) const;

  std::string source_;
  IdIndex indices_;
  std::vector<NodeId> tree_nodes_;
};

/// Estimates the sampling interval as the median of the first `timeDeltas`.
class V8IntervalEstimator {
 public:
  void add_time_delta(double microseconds) {
    if (time_deltas_.size() < kMaxDeltaCount) time_deltas_.push_back(microseconds * 1000);
  }

  [[nodiscard]] std::optional<SamplingInterval> get_interval() const {
    return estimate_interval(time_deltas_);
  }

 private:
  static constexpr std::size_t kMaxDeltaCount = 10'000;

  std::vector<double> time_deltas_;  ///< In nanoseconds.
};

}  // namespace flamediff

#include "flamediff/formats/text/cost_graph.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>
#include <ranges>
#include <span>
#include <utility>

namespace flamediff {
namespace {

using Call = CostGraph::Call;
constexpr std::uint32_t kNoFunction = std::numeric_limits<std::uint32_t>::max();

/// Sorts the calls by caller, and finds those of one caller.
class CallIndex {
 public:
  explicit CallIndex(CostGraph& graph) : calls_(graph.calls), starts_(graph.functions.size() + 1) {
    std::ranges::sort(graph.calls, {},
                      [](const Call& call) { return std::pair(call.caller, call.callee); });
    for (const Call& call : calls_) ++starts_[call.caller + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  [[nodiscard]] std::span<const Call> get_calls(std::uint32_t caller) const {
    return calls_.subspan(starts_[caller], starts_[caller + 1] - starts_[caller]);
  }

 private:
  std::span<const Call> calls_;
  std::vector<std::size_t> starts_;
};

/// Returns the representative of each function's strongly connected component. This is Tarjan's
/// algorithm with an explicit stack, since call chains may be arbitrarily long.
std::vector<std::uint32_t> find_components(const CallIndex& index, std::size_t function_count) {
  std::vector<std::uint32_t> components(function_count, kNoFunction);
  std::vector<std::uint32_t> visit_order(function_count, kNoFunction);
  std::vector<std::uint32_t> low_links(function_count);
  std::vector<std::uint32_t> unassigned;
  std::vector<std::pair<std::uint32_t, std::span<const Call>>> path;
  std::uint32_t visit_count = 0;
  const auto enter_function = [&](std::uint32_t function) {
    visit_order[function] = low_links[function] = visit_count++;
    unassigned.push_back(function);
    path.emplace_back(function, index.get_calls(function));
  };
  for (std::uint32_t start = 0; start < function_count; ++start) {
    if (visit_order[start] == kNoFunction) enter_function(start);
    while (!path.empty()) {
      auto& [function, remaining_calls] = path.back();
      if (remaining_calls.empty()) {
        while (low_links[function] == visit_order[function] &&
               components[function] == kNoFunction) {
          components[unassigned.back()] = function;
          unassigned.pop_back();
        }
        path.pop_back();
      } else if (const std::uint32_t callee = remaining_calls[0].callee;
                 visit_order[callee] == kNoFunction) {
        enter_function(callee);
      } else {
        if (components[callee] == kNoFunction) {
          low_links[function] = std::min(low_links[function], low_links[callee]);
        }
        remaining_calls = remaining_calls.subspan(1);
      }
    }
  }
  return components;
}

/// Makes the graph acyclic, and returns whether it had a cycle. Each component gets one head,
/// which receives all calls from outside, and keeps a spanning tree of its costliest calls.
bool remove_cycles(CostGraph& graph, ProfileBuilder& builder) {
  const CallIndex index(graph);
  const std::size_t function_count = graph.functions.size();
  const std::vector<std::uint32_t> components = find_components(index, function_count);
  const auto is_internal = [&](const Call& call) {
    return components[call.caller] == components[call.callee];
  };
  if (std::ranges::none_of(graph.calls, is_internal)) return false;

  std::vector<double> entry_costs(function_count);
  for (const Call& call : graph.calls) {
    if (!is_internal(call)) entry_costs[call.callee] += call.inclusive_cost;
  }
  std::vector<std::uint32_t> entry_counts(function_count);  // By component, like `heads`.
  std::vector<std::uint32_t> heads = components;
  for (std::uint32_t function = 0; function < function_count; ++function) {
    if (entry_costs[function] == 0) continue;
    const std::uint32_t component = components[function];
    if (++entry_counts[component] == 1) heads[component] = function;
    if (entry_counts[component] == 2) {
      heads[component] = static_cast<std::uint32_t>(graph.functions.size());
      graph.functions.push_back({builder.intern_frame("[cycle]")});
    }
  }

  std::vector<Call> calls;
  std::vector<bool> is_in_tree(function_count);
  const auto has_lower_cost = [](const Call* a, const Call* b) {
    return std::pair(a->inclusive_cost, a) < std::pair(b->inclusive_cost, b);
  };
  std::priority_queue<const Call*, std::vector<const Call*>, decltype(has_lower_cost)> frontier;
  const auto add_to_tree = [&](std::uint32_t function) {
    is_in_tree[function] = true;
    for (const Call& call : index.get_calls(function)) {
      if (is_internal(call)) frontier.push(&call);
    }
  };
  for (std::uint32_t function = 0; function < function_count; ++function) {
    const std::uint32_t head = heads[components[function]];
    if (head != function && entry_costs[function] == 0) continue;
    if (head != function) calls.push_back({head, function, entry_costs[function]});
    add_to_tree(function);
  }
  while (!frontier.empty()) {
    const Call& call = *frontier.top();
    frontier.pop();
    if (is_in_tree[call.callee]) continue;
    calls.push_back(call);
    add_to_tree(call.callee);
  }
  for (const Call& call : graph.calls) {
    if (is_internal(call)) continue;
    calls.push_back({call.caller, heads[components[call.callee]], call.inclusive_cost});
  }
  graph.calls = std::move(calls);
  return true;
}

/// Returns the functions of an acyclic graph, callers before callees.
std::vector<std::uint32_t> sort_topologically(const CostGraph& graph, const CallIndex& index) {
  std::vector<std::uint32_t> caller_counts(graph.functions.size());
  for (const Call& call : graph.calls) ++caller_counts[call.callee];
  std::vector<std::uint32_t> order;
  for (std::uint32_t function = 0; function < graph.functions.size(); ++function) {
    if (caller_counts[function] == 0) order.push_back(function);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Call& call : index.get_calls(order[i])) {
      if (--caller_counts[call.callee] == 0) order.push_back(call.callee);
    }
  }
  return order;
}

/// One call path of a function, with the fraction of the function's cost that it gets.
struct PathFraction {
  NodeId parent;
  double fraction;
};

class AcyclicGraphExpander {
 public:
  AcyclicGraphExpander(CostGraph& graph, ProfileBuilder& builder)
      : graph_(graph),
        builder_(builder),
        index_(graph),
        incoming_costs_(graph.functions.size()),
        inclusive_costs_(graph.functions.size()),
        paths_(graph.functions.size()),
        extra_path_budget_(kExtraPathsPerCall * graph.calls.size() + kMinExtraPathBudget) {}

  /// Returns whether the cost of any function was divided among several paths.
  bool add_stacks() {
    const std::vector<std::uint32_t> order = sort_topologically(graph_, index_);
    for (const Call& call : graph_.calls) incoming_costs_[call.callee] += call.inclusive_cost;
    for (const std::uint32_t function : order | std::views::reverse) {
      inclusive_costs_[function] = graph_.functions[function].self_cost;
      min_path_cost_ += kMinPathFraction * graph_.functions[function].self_cost;
      for (const Call& call : index_.get_calls(function)) {
        inclusive_costs_[function] += get_call_fraction(call) * inclusive_costs_[call.callee];
      }
    }
    bool is_estimated = false;
    for (const std::uint32_t function : order) {
      std::vector<PathFraction> paths = std::move(paths_[function]);
      if (inclusive_costs_[function] == 0) continue;
      if (paths.empty()) paths.push_back({kRoot, 1});
      is_estimated = is_estimated || paths.size() > 1;
      std::ranges::stable_sort(paths, std::greater{}, &PathFraction::fraction);
      add_self_cost(graph_.functions[function], paths);
      for (const Call& call : index_.get_calls(function)) add_callee_paths(call, paths);
    }
    return is_estimated;
  }

 private:
  /// The number of paths is exponential in the graph's size. Every call gets one path; more are
  /// added only if they have this fraction of the total cost, and while the budget lasts.
  static constexpr double kMinPathFraction = 1e-4;
  static constexpr std::size_t kExtraPathsPerCall = 8;
  static constexpr std::size_t kMinExtraPathBudget = 50'000;

  [[nodiscard]] double get_call_fraction(const Call& call) const {
    return call.inclusive_cost / incoming_costs_[call.callee];
  }

  /// Extends each of `paths` by `function`. Rounding the running sum keeps every cost an integer
  /// and their total exact.
  void add_self_cost(const CostGraph::Function& function, std::span<PathFraction> paths) {
    double cumulative_fraction = 0;
    double assigned_cost = 0;
    for (PathFraction& path : paths) {
      path.parent = builder_.insert_node(path.parent, function.frame);
      cumulative_fraction = &path == &paths.back() ? 1 : cumulative_fraction + path.fraction;
      const double cumulative_cost =
          std::round(std::min(cumulative_fraction, 1.0) * function.self_cost);
      if (cumulative_cost > assigned_cost) {
        builder_.add_sample(path.parent, {cumulative_cost - assigned_cost});
      }
      assigned_cost = cumulative_cost;
    }
  }

  /// `caller_paths` is sorted by descending fraction.
  void add_callee_paths(const Call& call, std::span<const PathFraction> caller_paths) {
    const double call_fraction = get_call_fraction(call);
    const double call_cost = call_fraction * inclusive_costs_[call.callee];
    std::size_t path_count = 1;
    double kept_fraction = caller_paths[0].fraction;
    while (path_count < caller_paths.size() && extra_path_budget_ > 0 &&
           caller_paths[path_count].fraction * call_cost >= min_path_cost_) {
      kept_fraction += caller_paths[path_count++].fraction;
      --extra_path_budget_;
    }
    for (const PathFraction& path : caller_paths.first(path_count)) {
      paths_[call.callee].push_back({path.parent, call_fraction * path.fraction / kept_fraction});
    }
  }

  const CostGraph& graph_;
  ProfileBuilder& builder_;
  CallIndex index_;
  std::vector<double> incoming_costs_;
  std::vector<double> inclusive_costs_;
  std::vector<std::vector<PathFraction>> paths_;
  double min_path_cost_ = 0;
  std::size_t extra_path_budget_;
};

}  // namespace

void expand_cost_graph(CostGraph graph, ProfileBuilder& builder) {
  // Direct recursion is merged into one frame.
  std::erase_if(graph.calls, [](const Call& call) {
    return call.caller == call.callee || call.inclusive_cost <= 0;
  });
  const bool had_cycle = remove_cycles(graph, builder);
  const bool was_divided = AcyclicGraphExpander(graph, builder).add_stacks();
  builder.get_profile().has_estimated_paths = had_cycle || was_divided;
}

}  // namespace flamediff

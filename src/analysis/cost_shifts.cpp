#include "flamediff/analysis/cost_shifts.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

constexpr double kCandidateZ = 2.5;
/// A weaker shift only keeps its function from being a cause, and is not listed.
constexpr double kListedZ = 3;
/// A function that both sides have needs stronger evidence, since many are examined.
constexpr double kTwoSidedZ = 3.5;
constexpr std::size_t kMaxCandidates = 300;
constexpr std::size_t kMaxNeighbours = 64;

bool is_one_sided(ValuePair amounts) { return amounts.before <= 0 || amounts.after <= 0; }

/// How a function's change divides among its callers, or among its callees and its self cost.
struct Flows {
  std::vector<std::pair<FrameId, double>> by_function;  ///< Largest first.
  double self = 0;
};

/// The part of a change that an opposite change elsewhere cancels.
struct Compensation {
  double flow = 0;
  double amount = 0;
  double variance = 0;

  [[nodiscard]] double get_z_score() const {
    return variance > 0 ? amount / std::sqrt(variance) : 0;
  }
};

struct ShiftEvidence {
  Compensation self;
  Compensation callees;
  FrameId main_caller = kNoFrame;
  FrameId main_callee = kNoFrame;
};

/// Examines one function's change, in the direction of that change.
class ShiftTest {
 public:
  /// Frames that only one side has are deleted along with `function`. If `deletes_changed`, so
  /// are those that gained or lost most of their cost with it.
  ShiftTest(const CallGraph& graph, std::span<const FunctionAmounts> functions,
            const ChangeModel& model, FrameId function, bool deletes_changed)
      : graph_(&graph),
        functions_(functions),
        model_(&model),
        function_(function),
        deletes_changed_(deletes_changed),
        direction_(model.get_change(functions[function].total) > 0 ? 1 : -1) {}

  [[nodiscard]] ShiftEvidence collect_evidence() const {
    const Flows callers = trace_flows(true);
    const Flows callees = trace_flows(false);
    ShiftEvidence evidence{.self = {.flow = callees.self}};
    if (!callers.by_function.empty()) evidence.main_caller = callers.by_function.front().first;
    if (!callees.by_function.empty()) evidence.main_callee = callees.by_function.front().first;
    for (const auto& [caller, flow] : callers.by_function) {
      if (caller != kNoFrame)
        add_compensation(evidence.self, std::min(flow, callees.self), functions_[caller].self);
    }
    for (const auto& [callee, flow] : callees.by_function) {
      ValuePair direct_calls;
      for (const auto& [caller, caller_flow] : callers.by_function)
        direct_calls += graph_->get_edge_amounts(caller, callee);
      evidence.callees.flow += flow;
      add_compensation(evidence.callees, flow, direct_calls);
    }
    return evidence;
  }

 private:
  [[nodiscard]] double get_flow(ValuePair amounts) const {
    return direction_ * model_->get_change(amounts);
  }

  [[nodiscard]] bool is_deleted(FrameId id) const {
    if (id == kNoFrame) return false;
    const ValuePair total = functions_[id].total;
    if (is_one_sided(total)) return get_flow(total) > 0;
    return deletes_changed_ && direction_ * model_->get_z_score(total) > kCandidateZ &&
           2 * get_flow(total) > std::max(model_->scale * total.before, total.after);
  }

  /// Follows the change up or down the call graph to the nearest functions that are not deleted.
  [[nodiscard]] Flows trace_flows(bool is_upward) const {
    Flows flows;
    std::map<FrameId, double> reached;
    std::vector<std::pair<FrameId, double>> queue{
        {function_, get_flow(functions_[function_].total)}};
    for (std::size_t index = 0; index < std::min(queue.size(), kMaxNeighbours); ++index) {
      const FrameId id = queue[index].first;
      const double fraction = std::min(1.0, queue[index].second / get_flow(functions_[id].total));
      if (!is_upward) flows.self += fraction * std::max(0.0, get_flow(functions_[id].self));
      for (const CallEdge& edge : is_upward ? graph_->list_callers(id) : graph_->list_callees(id)) {
        const FrameId next = is_upward ? edge.caller : edge.callee;
        const double flow = fraction * get_flow(edge.amounts);
        if (flow <= 0) continue;
        if (!is_deleted(next)) {
          reached[next] += flow;
        } else if (const auto queued =
                       std::ranges::find(queue, next, &std::pair<FrameId, double>::first);
                   queued != queue.end()) {
          queued->second += flow;
        } else if (queue.size() < kMaxNeighbours) {
          queue.emplace_back(next, flow);
        }
      }
    }
    flows.by_function.assign(reached.begin(), reached.end());
    std::ranges::stable_sort(flows.by_function, std::greater(),
                             &std::pair<FrameId, double>::second);
    flows.by_function.resize(std::min(flows.by_function.size(), kMaxNeighbours));
    return flows;
  }

  /// A large neighbour's own change or noise must not decide for a small flow, so each term is
  /// capped at the flow plus its noise.
  void add_compensation(Compensation& compensation, double flow, ValuePair elsewhere) const {
    if (flow <= 0) return;
    const double cap = flow + 2 * std::sqrt(model_->get_variance({0, flow}));
    compensation.amount += std::clamp(-get_flow(elsewhere), -cap, cap);
    compensation.variance += std::min(model_->get_variance(elsewhere), cap * cap);
  }

  const CallGraph* graph_;
  std::span<const FunctionAmounts> functions_;
  const ChangeModel* model_;
  FrameId function_;
  bool deletes_changed_;
  double direction_;
};

bool is_shift(const ShiftEvidence& evidence, ValuePair total, const ChangeModel& model) {
  const double change = std::abs(model.get_change(total));
  const Compensation both{change, evidence.self.amount + evidence.callees.amount,
                          evidence.self.variance + evidence.callees.variance};
  if (!is_one_sided(total)) {
    return both.amount >= change / 2 && both.get_z_score() > kCandidateZ &&
           std::max(both.get_z_score(), std::abs(model.get_z_score(total))) > kTwoSidedZ;
  }
  // At half of the change, a shift and a real change are equally likely.
  if (both.amount >= change / 2) return true;
  const double net_z =
      (change - both.amount) / std::sqrt(both.variance + model.get_variance(total));
  if (both.amount >= change / 4 && net_z < 1.5) return true;
  // A wrapper around a callee that also changed: the tests find that callee.
  return evidence.callees.get_z_score() > kListedZ && evidence.callees.amount >= change / 4;
}

CostShift describe_evidence(const ShiftEvidence& evidence, FrameId id, ValuePair total,
                            const ChangeModel& model) {
  const double change = model.get_change(total);
  const double amount =
      is_one_sided(total)
          ? std::abs(change)
          : std::min(std::abs(change), evidence.self.amount + evidence.callees.amount);
  const bool is_mostly_self = evidence.self.amount >= evidence.callees.amount;
  if (!is_mostly_self && !is_one_sided(total)) {
    return change > 0 ? CostShift{ShiftKind::kMoved, evidence.main_caller, id, id, amount}
                      : CostShift{ShiftKind::kMoved, id, evidence.main_caller, id, amount};
  }
  if (change < 0) return {ShiftKind::kInlined, id, evidence.main_caller, id, amount};
  const bool only_forwards = evidence.self.flow < evidence.callees.flow / 10;
  return only_forwards ? CostShift{ShiftKind::kWrapped, evidence.main_callee, id, id, amount}
                       : CostShift{ShiftKind::kExtracted, evidence.main_caller, id, id, amount};
}

/// Whether `elsewhere` changed significantly, by about as much as `change` in the other direction.
bool is_compensated(double change, ValuePair elsewhere, const ChangeModel& model) {
  const double ratio = -model.get_change(elsewhere) / change;
  return ratio >= 0.5 && ratio <= 2 && std::abs(model.get_z_score(elsewhere)) >= kCandidateZ;
}

/// The functions whose cost in `scope` changed most significantly.
std::vector<FrameId> list_candidates(std::span<const FunctionAmounts> functions,
                                     const ChangeModel& model, Scope scope, double min_z) {
  std::vector<std::pair<float, FrameId>> ranked;
  for (FrameId id = 0; id < functions.size(); ++id) {
    const double z = std::abs(model.get_z_score(functions[id][scope]));
    if (z > min_z) ranked.emplace_back(-z, id);
  }
  std::ranges::sort(ranked);
  return ranked | std::views::take(kMaxCandidates) | std::views::values |
         std::ranges::to<std::vector>();
}

/// Finds self cost that was exchanged with the main caller's, as when a JIT inlines a function's
/// body in one run only. Its callees' noise can hide that in the function's total.
void add_self_shifts(ShiftAnalysis& analysis, const CallGraph& graph,
                     std::span<const FunctionAmounts> functions, const ChangeModel& model) {
  for (const FrameId id : list_candidates(functions, model, Scope::kSelf, kListedZ)) {
    std::vector<CallEdge> callers = graph.list_callers(id);
    std::erase_if(callers, [&](const CallEdge& edge) {
      return edge.caller == id || edge.caller == kNoFrame;
    });
    if (analysis.flags[id].total_is_shifted || callers.empty()) continue;
    const FrameId caller = std::ranges::max(callers, {}, [](const CallEdge& edge) {
                             return edge.amounts.sum();
                           }).caller;
    const double change = model.get_change(functions[id].self);
    if (analysis.flags[caller].self_belongs_to_caller ||
        !is_compensated(change, functions[caller].self, model))
      continue;
    analysis.flags[id] = {
        .total_is_shifted = true, .self_is_shifted = true, .self_belongs_to_caller = true};
    analysis.shifts.push_back(change > 0 ? CostShift{ShiftKind::kExtracted, caller, id, id, change}
                                         : CostShift{ShiftKind::kInlined, id, caller, id, -change});
  }
}

/// Finds self cost that was exchanged with many callees, each too small to be a candidate.
void add_diffuse_shifts(ShiftAnalysis& analysis, std::span<const FunctionAmounts> functions,
                        const ChangeModel& model) {
  for (const FrameId id : list_candidates(functions, model, Scope::kSelf, kListedZ)) {
    const auto [self, total] = functions[id];
    const bool is_explained = analysis.flags[id].total_is_shifted ||
                              std::ranges::any_of(analysis.shifts, [&](const CostShift& shift) {
                                return shift.from == id || shift.to == id;
                              });
    const ValuePair callees{std::max(0.0, total.before - self.before),
                            std::max(0.0, total.after - self.after)};
    const double change = model.get_change(self);
    if (is_explained || !is_compensated(change, callees, model)) continue;
    analysis.flags[id].self_is_shifted = true;
    analysis.shifts.push_back(change > 0
                                  ? CostShift{ShiftKind::kInlined, kNoFrame, id, id, change}
                                  : CostShift{ShiftKind::kExtracted, id, kNoFrame, id, -change});
  }
}

}  // namespace

ShiftAnalysis find_cost_shifts(const CallGraph& graph, std::span<const FunctionAmounts> functions,
                               const ChangeModel& model) {
  ShiftAnalysis analysis{.flags = std::vector<ShiftFlags>(functions.size())};
  const std::vector<FrameId> candidates =
      list_candidates(functions, model, Scope::kTotal, kCandidateZ);
  std::vector<std::optional<ShiftEvidence>> findings(candidates.size());
  constexpr std::size_t kStepsPerCandidate = 1000;
  parallel_for_if_large(
      candidates.size() * kStepsPerCandidate, candidates.size(), [&](std::size_t index) {
        for (const bool deletes_changed : {false, true}) {
          const ShiftEvidence evidence =
              ShiftTest(graph, functions, model, candidates[index], deletes_changed)
                  .collect_evidence();
          if (!is_shift(evidence, functions[candidates[index]].total, model)) continue;
          findings[index] = evidence;
          break;
        }
      });
  for (const auto& [id, finding] : std::views::zip(candidates, findings)) {
    if (!finding) continue;
    const ShiftEvidence& evidence = *finding;
    const auto [self, total] = functions[id];
    const double own_overhead = evidence.self.flow - evidence.self.amount;
    const bool has_overhead =
        own_overhead > evidence.self.flow / 2 &&
        own_overhead > kListedZ * std::sqrt(evidence.self.variance + model.get_variance(self));
    const bool moves_self = !has_overhead && (is_one_sided(total) ||
                                              evidence.self.amount > evidence.callees.amount / 4);
    analysis.flags[id] = {.total_is_shifted = true,
                          .self_is_shifted = moves_self,
                          .self_belongs_to_caller = moves_self};
    if (!is_one_sided(total) || std::abs(model.get_z_score(total)) > kListedZ)
      analysis.shifts.push_back(describe_evidence(evidence, id, total, model));
  }
  add_self_shifts(analysis, graph, functions, model);
  add_diffuse_shifts(analysis, functions, model);
  return analysis;
}

}  // namespace flamediff

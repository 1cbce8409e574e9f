#include "flamediff/analysis/renames.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <optional>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

constexpr double kMinRenameZ = 2.5;
constexpr std::size_t kMaxRenameCandidates = 200;
/// The key of a function's self cost among its callees.
constexpr FrameId kSelfKey = kNoFrame - 1;

/// `run` of `ns::Job<T>::run(int) const` and of `pkg.(*Job).run`.
std::string_view get_unqualified_name(std::string_view name) {
  take_suffix(name, " const");
  if (name.ends_with(')')) {
    std::size_t start = name.size() - 1;
    for (int depth = 1; start > 0 && depth > 0;) {
      --start;
      depth += (name[start] == ')' ? 1 : 0) - (name[start] == '(' ? 1 : 0);
    }
    name = name.substr(0, start);
  }
  return take_trailing(name, is_word_char);
}

/// Amounts by neighbouring function.
struct Distribution {
  std::map<FrameId, double> amounts;
  double total = 0;
  double variance_per_amount = 0;

  void add_amount(FrameId key, double amount) {
    if (amount <= 0) return;
    amounts[key] += amount;
    total += amount;
  }
};

/// The total variation distance, less what sampling explains: 0 for alike, 1 for disjoint.
double compute_distance(const Distribution& a, const Distribution& b) {
  if (a.total <= 0 || b.total <= 0) return 1;
  std::map<FrameId, ValuePair> shares;
  for (const auto& [key, amount] : a.amounts) shares[key].before = amount / a.total;
  for (const auto& [key, amount] : b.amounts) shares[key].after = amount / b.total;
  double distance = 0;
  for (const auto& [key, share] : shares) {
    const double variance = share.sum() / 2 * (1 - share.sum() / 2) *
                            (a.variance_per_amount / a.total + b.variance_per_amount / b.total);
    distance += std::max(0.0, std::abs(share.after - share.before) - std::sqrt(variance)) / 2;
  }
  return distance;
}

/// The part of `body` in callees that are well sampled and that `other` never calls.
double compute_exclusive_share(const Distribution& body, const Distribution& other) {
  constexpr double kMinSamples = 5;
  double amount = 0;
  for (const auto& [key, value] : body.amounts) {
    const double expected_samples =
        value / body.total *
        std::min(body.total / body.variance_per_amount, other.total / other.variance_per_amount);
    const bool is_well_sampled = body.variance_per_amount == 0 ||
                                 value >= kMinSamples * body.variance_per_amount * (1 - 1e-9);
    if (key != kSelfKey && is_well_sampled && expected_samples >= kMinSamples / 2 &&
        !other.amounts.contains(key))
      amount += value;
  }
  return amount / body.total;
}

struct Candidate {
  FrameId function;
  Distribution callers;
  Distribution callees;
  Distribution body;  ///< The callees and the self cost.
};

class RenameFinder {
 public:
  RenameFinder(const Profile& profile, const CallGraph& graph,
               std::span<const FunctionAmounts> functions, const ChangeModel& model)
      : profile_(&profile), graph_(&graph), functions_(functions), model_(&model) {}

  std::vector<CostShift> find_all() {
    std::vector<FrameId> removed = list_one_sided(Side::kBefore);
    std::vector<FrameId> added = list_one_sided(Side::kAfter);
    if (removed.empty() || added.empty()) return {};
    equate_same_names(removed, added);
    // A pair makes the callers of its callees equal, which may reveal further pairs.
    constexpr int kMaxRounds = 4;
    for (int round = 0; round < kMaxRounds && pair_candidates(removed, added); ++round) {
      std::erase_if(removed, [&](FrameId id) {
        return std::ranges::contains(renames_, id, &CostShift::from);
      });
      std::erase_if(
          added, [&](FrameId id) { return std::ranges::contains(renames_, id, &CostShift::to); });
    }
    return renames_;
  }

 private:
  [[nodiscard]] std::vector<FrameId> list_one_sided(Side side) const {
    std::vector<FrameId> ids;
    for (FrameId id = 0; id < functions_.size(); ++id) {
      const ValuePair total = functions_[id].total;
      if (total[side] == total.sum() && std::abs(model_->get_z_score(total)) > kMinRenameZ &&
          profile_->frames[id].role != Role::kUnlisted)
        ids.push_back(id);
    }
    std::ranges::sort(ids, {}, [&](FrameId id) {
      return std::pair(-functions_[id].total[side], profile_->frames[id].text);
    });
    ids.resize(std::min(ids.size(), kMaxRenameCandidates));
    return ids;
  }

  /// Functions that move to another namespace together are each other's callers and callees.
  void equate_same_names(std::span<const FrameId> removed, std::span<const FrameId> added) {
    std::map<std::string_view, std::array<std::vector<FrameId>, 2>> by_name;
    for (const FrameId id : removed)
      by_name[get_unqualified_name(profile_->frames[id].name)][0].push_back(id);
    for (const FrameId id : added)
      by_name[get_unqualified_name(profile_->frames[id].name)][1].push_back(id);
    for (const auto& [name, sides] : by_name) {
      if (!name.empty() && sides[0].size() == 1 && sides[1].size() == 1)
        same_named_[sides[0][0]] = sides[1][0];
    }
    equivalents_ = same_named_;
  }

  [[nodiscard]] Candidate describe_candidate(FrameId id, Side side) const {
    const auto get_key = [&](FrameId other) {
      const auto equivalent = equivalents_.find(other);
      return equivalent == equivalents_.end() ? other : equivalent->second;
    };
    const Distribution empty{.variance_per_amount = model_->variance_per_amount[side]};
    Candidate candidate{id, empty, empty, empty};
    for (const CallEdge& edge : graph_->list_callers(id))
      candidate.callers.add_amount(get_key(edge.caller), edge.outermost_amounts[side]);
    for (const CallEdge& edge : graph_->list_callees(id)) {
      if (edge.callee != id) candidate.callees.add_amount(get_key(edge.callee), edge.amounts[side]);
    }
    candidate.body = candidate.callees;
    candidate.body.add_amount(kSelfKey, functions_[id].self[side]);
    return candidate;
  }

  [[nodiscard]] bool have_same_name(FrameId before, FrameId after) const {
    const auto entry = same_named_.find(before);
    return entry != same_named_.end() && entry->second == after;
  }

  /// Lower is better; none if the two are not one function.
  [[nodiscard]] std::optional<double> score_pair(const Candidate& before,
                                                 const Candidate& after) const {
    constexpr double kMaxDistance = 0.25;
    constexpr double kMaxSizeZ = 3;
    const auto has_same_size = [&](ValuePair amounts) {
      return std::abs(model_->get_z_score(amounts)) < kMaxSizeZ ||
             std::abs(model_->get_change(amounts)) < amounts.after / 4;
    };
    const ValuePair totals{functions_[before.function].total.before,
                           functions_[after.function].total.after};
    const ValuePair callees{before.callees.total, after.callees.total};
    const bool is_same_name = have_same_name(before.function, after.function);
    // Equal callees identify a function whose own body got slower.
    const bool has_callee_evidence =
        model_->get_z_score({0, std::min(model_->scale * callees.before, callees.after)}) >
            kMaxSizeZ &&
        has_same_size(callees);
    if (!is_same_name && !has_same_size(totals) && !has_callee_evidence) return std::nullopt;
    // Small functions have equal sizes by chance.
    constexpr double kMinZWithoutEvidence = 4;
    if (!is_same_name && !has_callee_evidence &&
        model_->get_z_score({0, std::min(model_->scale * totals.before, totals.after)}) <
            kMinZWithoutEvidence)
      return std::nullopt;
    const double caller_distance = compute_distance(before.callers, after.callers);
    if (caller_distance > 2 * kMaxDistance) return std::nullopt;
    double distance =
        is_same_name || has_same_size(totals) ? compute_distance(before.body, after.body) : 1;
    if (has_callee_evidence)
      distance = std::min(distance, compute_distance(before.callees, after.callees));
    constexpr double kMaxExclusiveShare = 0.1;
    const double exclusive_share = std::max(compute_exclusive_share(before.body, after.body),
                                            compute_exclusive_share(after.body, before.body));
    if (distance > kMaxDistance || (!is_same_name && exclusive_share > kMaxExclusiveShare))
      return std::nullopt;
    return distance + caller_distance + std::abs(model_->get_change(totals)) / totals.sum() -
           (is_same_name ? 1 : 0);
  }

  /// Returns whether it found a pair.
  bool pair_candidates(std::span<const FrameId> removed, std::span<const FrameId> added) {
    std::vector<Candidate> after_candidates;
    for (const FrameId id : added) after_candidates.push_back(describe_candidate(id, Side::kAfter));
    std::vector<std::tuple<double, FrameId, FrameId>> pairs;
    for (const FrameId id : removed) {
      const Candidate before = describe_candidate(id, Side::kBefore);
      if (before.callers.amounts.empty()) continue;
      const FrameId main_caller =
          std::ranges::max_element(before.callers.amounts, {}, [](const auto& entry) {
            return entry.second;
          })->first;
      for (const Candidate& after : after_candidates) {
        if (!after.callers.amounts.contains(main_caller)) continue;
        if (const std::optional<double> score = score_pair(before, after))
          pairs.emplace_back(*score, id, after.function);
      }
    }
    std::ranges::stable_sort(
        pairs, {}, [](const auto& pair) { return static_cast<float>(std::get<0>(pair)); });
    for (const auto& [score, from, to] : pairs) {
      if (std::ranges::contains(renames_, from, &CostShift::from) ||
          std::ranges::contains(renames_, to, &CostShift::to))
        continue;
      const bool is_moved =
          have_same_name(from, to) && (profile_->frames[from].name == profile_->frames[to].name ||
                                       !profile_->frames[from].name.ends_with(')'));
      renames_.push_back(
          {is_moved ? ShiftKind::kMoved : ShiftKind::kRenamed, from, to, kNoFrame,
           std::min(model_->scale * functions_[from].total.before, functions_[to].total.after)});
      equivalents_[from] = to;
    }
    return !pairs.empty();
  }

  const Profile* profile_;
  const CallGraph* graph_;
  std::span<const FunctionAmounts> functions_;
  const ChangeModel* model_;
  std::map<FrameId, FrameId> same_named_;
  std::map<FrameId, FrameId> equivalents_;  ///< From a function before to its presumed name after.
  std::vector<CostShift> renames_;
};

}  // namespace

std::vector<CostShift> find_renames(const Profile& profile, const CallGraph& graph,
                                    std::span<const FunctionAmounts> functions,
                                    const ChangeModel& model) {
  return RenameFinder(profile, graph, functions, model).find_all();
}

void apply_renames(Profile& profile, std::span<CostShift> renames) {
  std::vector<FrameId> targets(profile.frames.size());
  std::ranges::iota(targets, 0);
  for (CostShift& rename : renames) {
    const Frame before = profile.frames[rename.from];
    Frame joined = profile.frames[rename.to];
    const auto join_names = [&](std::string_view from, std::string_view to) {
      return from == to ? to : profile.strings.copy_string(fmt::format("{} → {}", from, to));
    };
    joined.text = join_names(before.text, joined.text);
    joined.name = join_names(before.name, joined.name);
    rename.function = targets[rename.from] = targets[rename.to] =
        static_cast<FrameId>(profile.frames.size());
    profile.frames.push_back(joined);
  }

  // Only the paths through a renamed function are inserted again. Their old nodes stay, unused.
  CallTree& tree = profile.tree;
  tree.rebuild_edge_table();
  const NodeId node_count = tree.size();
  FlatArray<NodeId> new_ids(node_count);
  for (NodeId node = kRoot + 1; node < node_count; ++node) {
    const auto [parent, frame] = tree[node];
    const bool is_unchanged = new_ids[parent] == parent && targets[frame] == frame;
    new_ids[node] = is_unchanged ? node : tree.insert_child(new_ids[parent], targets[frame]);
  }
  for (Run& run : profile.runs) {
    for (StackAmount& stack : run.stacks) stack.node = new_ids[stack.node];
    for (LineValue& line : run.line_values) line.frame = targets[line.frame];
  }
}

}  // namespace flamediff

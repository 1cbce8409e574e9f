#include "flamediff/analysis/frame_roles.h"

#include <algorithm>
#include <array>

#include "flamediff/base/error.h"
#include "flamediff/base/parallel.h"
#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

struct RoleRule {
  FrameRole role;
  std::string_view names;  ///< Separated by `|`. A final `*` matches any suffix.
};

constexpr auto kRoleRules = std::to_array<RoleRule>({
    {FrameRole::kIdle, "(idle)|swapper|swapper/*"},
    {FrameRole::kTransparent,
     "runtime.asyncPreempt*|gcWriteBarrier*|runtime.gcWriteBarrier*|CPU_TIME|UNMANAGED_CODE_TIME"},
    {FrameRole::kGarbageCollector,
     "<GC>|:GC:|(garbage collector)|runtime.gc*|runtime.scan*|runtime.mark*|runtime.bgsweep*|"
     "runtime.greyobject|G1CollectedHeap::*|G1ParScanThreadState::*|G1ConcurrentMark::*|"
     "G1ConcurrentMarkThread::*|G1CMTask::*|G1RemSet::*|G1YoungCollector::*|G1FullCollector::*|"
     "G1ConcurrentRefine::*|G1ConcurrentRefineThread::*|G1ScanCardClosure::*|G1RootProcessor::*|"
     "PSPromotionManager::*|v8::internal::Scavenge*|v8::internal::MarkCompact*"},
    {FrameRole::kCompiler,
     "CompileBroker::*|C2Compiler::*|Compile::*|Compilation::*|GraphBuilder::*|LinearScan::*|"
     "LinearScanWalker::*|PhaseChaitin::*|PhaseIdealLoop::*|PhaseIterGVN::*|PhaseCFG::*|"
     "PhaseLive::*|PhaseIFG::*|Matcher::*|v8::internal::compiler::*"},
    {FrameRole::kScheduler,
     "(program)|runtime.schedule|runtime.mcall|runtime.sysmon|runtime.bgscavenge|__schedule"},
});

/// One rule for each name, indexed by the name's first byte.
std::array<std::vector<RoleRule>, 256> index_role_rules() {
  std::array<std::vector<RoleRule>, 256> rules;
  for (const RoleRule& rule : kRoleRules) {
    for (std::string_view rest = rule.names; !rest.empty();) {
      const std::string_view name = take_until(rest, '|');
      rules[static_cast<unsigned char>(name[0])].push_back({rule.role, name});
    }
  }
  return rules;
}

/// What a node's path contains: its depth, which saturates at kDepthMask, and these flags. A bit
/// field would take several instructions to update.
using PathState = std::uint16_t;
constexpr PathState kDepthMask = (1U << 12U) - 1;
constexpr PathState kIdlePath = 1U << 12U;
constexpr PathState kTransparentPath = 1U << 13U;
constexpr PathState kRuntimePath = 1U << 14U;
constexpr PathState kTruncatedPath = 1U << 15U;

class PathClassifier {
 public:
  PathClassifier(const Profile& profile, RoleOptions options, RoleSummary& summary)
      : profile_(&profile), summary_(&summary), frames_(profile.frames.size()) {
    constexpr std::size_t kStepsPerFrame = 4;
    parallel_for_ranges(frames_.size(), kStepsPerFrame, [&](std::size_t first, std::size_t end) {
      for (std::size_t id = first; id < end; ++id) {
        const FrameRole role = get_frame_role(profile.frames[id].name);
        const bool is_kept = (role == FrameRole::kIdle && options.keeps_idle) ||
                             (role == FrameRole::kTransparent && options.keeps_transparent);
        frames_[id].role = is_kept ? FrameRole::kOrdinary : role;
      }
    });
  }

  FlatArray<PathState> compute_path_states() {
    const CallTree::Node* const nodes = &profile_->tree[kRoot];
    const FrameTraits* const frames = frames_.begin();
    FlatArray<PathState> result(profile_->tree.size());
    PathState* const states = result.begin();
    PathState state = 0;
    for (NodeId node = kRoot + 1, node_count = profile_->tree.size(); node < node_count; ++node) {
      const auto [parent, frame] = nodes[node];
      if (parent != node - 1) state = states[parent];
      state += (state & kDepthMask) < kDepthMask ? 1 : 0;
      if (!frames[frame].is_settled) [[unlikely]]
        state = apply_role(state, parent, frame);
      states[node] = state;
    }
    for (const FrameTraits& traits : frames_)
      summary_->is_runtime.push_back(!traits.is_outside_runtime);
    return result;
  }

 private:
  struct FrameTraits {
    FrameRole role;
    bool is_outside_runtime;
    bool is_settled;  ///< `apply_role` would change nothing for a further node of the frame.
  };

  PathState apply_role(PathState state, NodeId parent, FrameId id) {
    const Frame& frame = profile_->frames[id];
    FrameTraits& traits = frames_[id];
    const FrameRole role = traits.role;
    const bool marks_truncation = frame.text == kTruncatedRootName;
    if (marks_truncation && (state & kDepthMask) <= 2) state |= kTruncatedPath;
    if (role > FrameRole::kTransparent) state |= kRuntimePath;
    // The kernel's idle task is a root; elsewhere `swapper` is somebody's function.
    const bool is_idle = role == FrameRole::kIdle && (parent == kRoot || frame.name == "(idle)");
    const bool is_transparent = role == FrameRole::kTransparent && parent != kRoot;
    if (is_idle || is_transparent) {
      state |= is_idle ? kIdlePath : kTransparentPath;
      std::vector<FrameId>& ids = (is_idle ? summary_->idle : summary_->transparent).functions;
      if (!std::ranges::contains(ids, id)) ids.push_back(id);
    }
    traits.is_outside_runtime = traits.is_outside_runtime || (state & kRuntimePath) == 0;
    traits.is_settled =
        traits.is_outside_runtime && role == FrameRole::kOrdinary && !marks_truncation;
    return state;
  }

  const Profile* profile_;
  RoleSummary* summary_;
  FlatArray<FrameTraits> frames_;
};

/// The depth at which the profiler cut the run's stacks, or 0. A cut shows as many deepest
/// stacks at a known limit, plus up to two frames for the process and the thread.
unsigned find_depth_limit(const Run& run, const FlatArray<PathState>& states) {
  constexpr std::array kKnownLimits{64U, 100U, 127U, 128U, 255U, 256U, 512U, 1024U, 2048U};
  constexpr double kMinShareAtLimit = 0.01;
  unsigned max_depth = 0;
  double amount_at_max = 0;
  for (const StackAmount& stack : run.stacks) {
    const unsigned depth = states[stack.node] & kDepthMask;
    if (depth > max_depth) amount_at_max = 0;
    max_depth = std::max(max_depth, depth);
    if (depth == max_depth) amount_at_max += stack.amount;
  }
  const bool is_known = std::ranges::any_of(
      kKnownLimits, [&](unsigned limit) { return max_depth >= limit && max_depth <= limit + 2; });
  return is_known && amount_at_max >= kMinShareAtLimit * run.get_total() ? max_depth : 0;
}

}  // namespace

FrameRole get_frame_role(std::string_view name) {
  static const auto rules = index_role_rules();
  if (name.empty()) return FrameRole::kOrdinary;
  for (const RoleRule& rule : rules[static_cast<unsigned char>(name[0])]) {
    std::string_view prefix = rule.names;
    if (take_suffix(prefix, "*") ? name.starts_with(prefix) : name == prefix) return rule.role;
  }
  return FrameRole::kOrdinary;
}

RoleSummary normalize_stacks(Profile& profile, RoleOptions options) {
  RoleSummary summary;
  const FlatArray<PathState> states =
      PathClassifier(profile, options, summary).compute_path_states();
  ValuePair run_counts;
  for (const Run& run : profile.runs) run_counts[run.side] += 1;
  bool has_work = false;
  for (Run& run : profile.runs) {
    const unsigned depth_limit = find_depth_limit(run, states);
    std::size_t kept_count = 0;
    for (StackAmount stack : run.stacks) {
      const PathState state = states[stack.node];
      const unsigned depth = state & kDepthMask;
      const double mean_amount = stack.amount / run_counts[run.side];
      if ((state & kIdlePath) != 0) {
        summary.idle.amounts[run.side] += mean_amount;
        continue;
      }
      if ((state & kTruncatedPath) != 0 || (depth_limit != 0 && depth == depth_limit))
        summary.truncated[run.side] += mean_amount;
      if ((state & kTransparentPath) != 0) summary.transparent.amounts[run.side] += mean_amount;
      while ((states[stack.node] & kTransparentPath) != 0)
        stack.node = profile.tree[stack.node].parent;
      has_work = has_work || stack.amount > 0;
      run.stacks[kept_count++] = stack;
    }
    run.stacks.truncate(kept_count);
  }
  if (!has_work) throw Error("every sample is idle; use --include-idle to compare them");
  return summary;
}

}  // namespace flamediff

#include "flamediff/suite/split.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <unordered_map>

#include "flamediff/base/error.h"

namespace flamediff {
namespace {

/// Copies some stacks of a profile, in time proportional to the size of the copy.
class ProfileExtractor {
 public:
  explicit ProfileExtractor(const Profile& source)
      : source_(source), result_{ProfileMetadata(source)} {}

  /// The returned run is valid until the next call.
  Run& add_run(const Run& source_run, std::span<const StackAmount> stacks) {
    Run& run = result_.runs.emplace_back();
    run.side = source_run.side;
    run.pair_index = source_run.pair_index;
    run.sampling = source_run.sampling;
    run.reporting_threshold = source_run.reporting_threshold;
    for (const StackAmount stack : stacks)
      run.stacks.push_back({copy_node(stack.node), stack.amount});
    return run;
  }

  FrameId copy_frame(FrameId source_id) {
    const auto [entry, is_new] =
        frame_ids_.try_emplace(source_id, static_cast<FrameId>(result_.frames.size()));
    if (is_new) {
      Frame frame = source_.frames[source_id];
      for (std::string_view* const text : {&frame.text, &frame.name, &frame.location}) {
        *text = result_.strings.copy_string(*text);
      }
      result_.frames.push_back(frame);
    }
    return entry->second;
  }

  Profile release_profile() { return std::move(result_); }

 private:
  NodeId copy_node(NodeId source_node) {
    for (; !node_ids_.contains(source_node); source_node = source_.tree[source_node].parent) {
      pending_nodes_.push_back(source_node);
    }
    NodeId node = node_ids_[source_node];
    for (const NodeId pending : std::views::reverse(pending_nodes_)) {
      node = result_.tree.insert_child(node, copy_frame(source_.tree[pending].frame));
      node_ids_[pending] = node;
    }
    pending_nodes_.clear();
    return node;
  }

  const Profile& source_;
  Profile result_;
  std::unordered_map<FrameId, FrameId> frame_ids_;
  std::unordered_map<NodeId, NodeId> node_ids_{{kRoot, kRoot}};
  std::vector<NodeId> pending_nodes_;
};

bool is_benchmark_frame(const Pattern& pattern, const Frame& frame) {
  // Go's harness has functions such as testing.BenchmarkResult.String.
  if (frame.name.starts_with("testing.Benchmark")) return false;
  return pattern.matches_text(frame.text) || pattern.matches_text(frame.name);
}

/// Benchmarks are numbered from 1 within one profile; 0 is for stacks that belong to none.
struct BenchmarkIndex {
  std::vector<std::string_view> names{""};
  FlatArray<std::uint32_t> by_node;
};

BenchmarkIndex index_benchmarks(const Profile& profile, const Pattern& pattern) {
  BenchmarkIndex index{.by_node = FlatArray<std::uint32_t>(profile.tree.size())};
  std::unordered_map<std::string_view, std::uint32_t> by_name;
  std::vector<std::uint32_t> by_frame;
  for (const Frame& frame : profile.frames) {
    std::uint32_t number = 0;
    if (is_benchmark_frame(pattern, frame)) {
      number = by_name.try_emplace(frame.name, index.names.size()).first->second;
      if (number == index.names.size()) index.names.push_back(frame.name);
    }
    by_frame.push_back(number);
  }
  for (NodeId node = kRoot + 1; node < profile.tree.size(); ++node) {
    const std::uint32_t inherited = index.by_node[profile.tree[node].parent];
    index.by_node[node] = inherited != 0 ? inherited : by_frame[profile.tree[node].frame];
  }
  return index;
}

struct RunPart {
  std::vector<StackAmount> stacks;
  std::vector<LineValue> line_values;
  double total = 0;
};

std::vector<RunPart> partition_run(const Profile& profile, const Run& run,
                                   const BenchmarkIndex& index) {
  std::vector<RunPart> parts(index.names.size());
  // Line values have no stack, so they are kept only for functions that one benchmark uses.
  std::vector<std::optional<std::uint32_t>> owner_by_frame(profile.frames.size());
  for (const StackAmount stack : run.stacks) {
    const std::uint32_t number = index.by_node[stack.node];
    parts[number].stacks.push_back(stack);
    parts[number].total += stack.amount;
    if (stack.node == kRoot) continue;
    std::optional<std::uint32_t>& owner = owner_by_frame[profile.tree[stack.node].frame];
    owner = owner.value_or(number) == number ? number : 0;
  }
  for (const LineValue line : run.line_values) {
    parts[owner_by_frame[line.frame].value_or(0)].line_values.push_back(line);
  }
  return parts;
}

}  // namespace

SplitResult split_profiles(std::span<const Profile> profiles, const Pattern& pattern,
                           bool compares_shares) {
  std::map<std::string_view, std::vector<Profile>> profiles_by_name;
  ValuePair total;
  ValuePair unmatched;
  for (const Profile& profile : profiles) {
    const BenchmarkIndex index = index_benchmarks(profile, pattern);
    for (const Run& run : profile.runs) {
      const std::vector<RunPart> parts = partition_run(profile, run, index);
      const double run_total = run.get_total();
      total[run.side] += run_total;
      unmatched[run.side] += parts.front().total;
      for (const auto& [name, part] : std::views::zip(index.names, parts) | std::views::drop(1)) {
        if (part.total <= 0) continue;
        ProfileExtractor extractor(profile);
        Run& part_run = extractor.add_run(run, part.stacks);
        if (compares_shares) part_run.excluded_value = std::max(run_total - part.total, 0.0);
        for (LineValue line : part.line_values) {
          line.frame = extractor.copy_frame(line.frame);
          part_run.line_values.push_back(line);
        }
        profiles_by_name[name].push_back(extractor.release_profile());
      }
    }
  }
  SplitResult result;
  for (auto& [name, parts] : profiles_by_name) {
    result.benchmarks.push_back({std::string(name), std::move(parts)});
  }
  for (const Side side : {Side::kBefore, Side::kAfter}) {
    if (total[side] > 0) result.unmatched_share[side] = unmatched[side] / total[side];
  }
  return result;
}

bool has_stack_after_filters(const Profile& profile, const Filters& filters) {
  if (filters.focus.empty() && filters.ignore.empty()) return true;
  ProfileExtractor extractor(profile);
  for (const Run& run : profile.runs) extractor.add_run(run, run.stacks);
  Profile copy = extractor.release_profile();
  try {
    filter_stacks(copy, filters);
  } catch (const Error&) {
    return false;
  }
  return true;
}

std::optional<std::string> suggest_split_option(const ComparisonView& view) {
  // The naming conventions of Go, Google Benchmark, JMH, and Rust's and Python's harnesses.
  static constexpr auto kConventions = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{".Benchmark", R"(\.Benchmark)"},
       {"BM_", R"(\bBM_)"},
       {"_jmhStub", "_jmhStub"},
       {"bench_", R"(\bbench_)"}});
  if (view.causes.empty()) return std::nullopt;
  for (const auto& [substring, expression] : kConventions) {
    std::optional<Pattern> pattern;
    const auto is_benchmark = [&](FrameId id) {
      if (!view.frame(id).name.contains(substring)) return false;
      if (!pattern) pattern.emplace(expression, "--split");
      return is_benchmark_frame(*pattern, view.frame(id));
    };
    if (std::ranges::none_of(view.causes, [&](const Cause& cause) {
          return std::ranges::any_of(cause.path, is_benchmark);
        })) {
      continue;
    }
    const auto benchmark_count = std::ranges::count_if(
        std::views::iota(FrameId{0}, static_cast<FrameId>(view.functions.size())),
        [&](FrameId id) { return view.functions[id].total.amounts.sum() > 0 && is_benchmark(id); });
    if (benchmark_count < 2) continue;
    return fmt::format("This profile holds {} benchmarks; --split '{}' compares each on its own.",
                       benchmark_count, expression);
  }
  return std::nullopt;
}

}  // namespace flamediff

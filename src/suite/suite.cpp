#include "flamediff/suite/suite.h"

#include <algorithm>
#include <tuple>

#include "flamediff/base/error.h"
#include "flamediff/base/parallel.h"
#include "flamediff/suite/split.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

bool has_run_on_side(const BenchmarkProfiles& input, Side side) {
  return std::ranges::any_of(input.profiles, [&](const Profile& profile) {
    return std::ranges::contains(profile.runs, side, &Run::side);
  });
}

bool is_decided(const Benchmark& benchmark) {
  return benchmark.get_gate_status().value_or(GateStatus::kInconclusive) !=
         GateStatus::kInconclusive;
}

/// Larger for a worse result: by the gate, then the verdict, then the size of the change.
std::tuple<int, int, double> compute_severity(const Benchmark& benchmark) {
  const GateStatus status = benchmark.get_gate_status().value_or(GateStatus::kPass);
  const LeadingChange change = get_leading_change(*benchmark.view);
  const Verdict verdict = change.direction;
  return {int{status == GateStatus::kFail} - int{status == GateStatus::kPass},
          int{verdict == Verdict::kRegression} - int{verdict == Verdict::kImprovement},
          change.estimate.value};
}

}  // namespace

std::optional<GateStatus> Benchmark::get_gate_status() const {
  return view->comparison.gate.transform([](const GateResult& gate) { return gate.status; });
}

std::optional<GateStatus> Suite::get_gate_status() const {
  return benchmarks.front().get_gate_status();  // The worst one.
}

std::set<std::string> Suite::list_decided_benchmarks() const {
  std::set<std::string> names;
  for (const Benchmark& benchmark : benchmarks) {
    if (is_decided(benchmark)) names.insert(benchmark.name);
  }
  return names;
}

Suite compare_suite(std::vector<BenchmarkProfiles> inputs, CompareOptions compare_options,
                    const ViewOptions& view_options,
                    const std::vector<Benchmark>& earlier_results) {
  Suite suite;
  std::ranges::copy_if(earlier_results, std::back_inserter(suite.benchmarks), is_decided);
  const std::set<std::string> decided_names = suite.list_decided_benchmarks();
  std::size_t filtered_count = 0;
  std::vector<BenchmarkProfiles> paired_inputs;
  for (BenchmarkProfiles& input : inputs) {
    if (decided_names.contains(input.name)) continue;
    const bool has_before = has_run_on_side(input, Side::kBefore);
    if (std::ranges::none_of(input.profiles, [&](const Profile& profile) {
          return has_stack_after_filters(profile, compare_options.filters);
        })) {
      ++filtered_count;
    } else if (has_before && has_run_on_side(input, Side::kAfter)) {
      paired_inputs.push_back(std::move(input));
    } else {
      suite.unpaired_benchmarks.push_back({input.name, has_before ? Side::kBefore : Side::kAfter});
    }
  }
  const std::size_t decided_count = suite.benchmarks.size();
  suite.benchmarks.resize(decided_count + paired_inputs.size());
  if (suite.benchmarks.empty()) {
    if (filtered_count == inputs.size()) throw Error("no stack is left after --focus and --ignore");
    throw Error("no benchmark is on both sides");
  }
  if (filtered_count > 0) {
    suite.notes.push_back(fmt::format("--focus and --ignore exclude {} of {} benchmarks.",
                                      filtered_count, inputs.size()));
  }

  // One false failure fails the suite, so that rate is divided (Bonferroni). The suite passes only
  // if the regressed benchmark passes, so the false pass rate holds as it is.
  if (compare_options.gate) {
    compare_options.gate->false_failure_rate /= static_cast<double>(suite.benchmarks.size());
  }
  parallel_for(paired_inputs.size(), [&](std::size_t index) {
    BenchmarkProfiles& input = paired_inputs[index];
    try {
      suite.benchmarks[decided_count + index] = {
          input.name,
          std::make_shared<ComparisonView>(build_view(
              compare_profiles(std::move(input.profiles), compare_options), view_options))};
    } catch (const Error& error) {
      if (input.name.empty()) throw;
      throw Error("benchmark {}: {}", input.name, error.what());
    }
  });
  std::ranges::stable_sort(suite.benchmarks, std::greater{}, compute_severity);
  std::set<std::string_view> seen_warnings;  // The benchmarks of one file share its warnings.
  for (const Benchmark& benchmark : suite.benchmarks) {
    for (const std::string& warning : benchmark.view->warnings) {
      if (seen_warnings.insert(warning).second) suite.warnings.push_back(warning);
    }
  }
  return suite;
}

}  // namespace flamediff

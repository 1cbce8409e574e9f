#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "flamediff/base/scan.h"
#include "flamediff/record/files.h"
#include "flamediff/record/recorder.h"

namespace flamediff {
namespace {

using IterationCounts = std::map<std::string, std::uint64_t>;

/// Parses lines such as "BenchmarkParse-8 \t 1200 \t 95.1 ns/op". A benchmark that prints
/// separates its name from its result.
IterationCounts parse_iteration_counts(std::string_view output) {
  const RE2 name_pattern(R"(^(Benchmark\S*) *\t)", RE2::Latin1);
  const RE2 result_pattern(R"((?:^|\t) *(\d+)\t *[-+.\de]+ \S+)", RE2::Latin1);
  IterationCounts counts;
  std::string name;
  while (!output.empty()) {
    const std::string line(take_until(output, '\n'));
    RE2::PartialMatch(line, name_pattern, &name);
    if (std::uint64_t count = 0; !name.empty() && RE2::PartialMatch(line, result_pattern, &count)) {
      counts.emplace(std::exchange(name, ""), count);
    }
  }
  return counts;
}

/// Removes the "-8" that Go appends to a name if GOMAXPROCS is not 1.
std::string_view remove_procs_suffix(std::string_view name) {
  std::string_view stem = name;
  return !take_trailing(stem, is_digit).empty() && take_suffix(stem, "-") ? stem : name;
}

/// Returns the value of -bench that selects `name`. Go matches each level between slashes.
std::string make_benchmark_pattern(std::string_view name) {
  std::string_view levels = remove_procs_suffix(name);
  const std::string_view suffix = name.substr(levels.size());
  std::vector<std::string> patterns;
  while (!levels.empty()) patterns.push_back(RE2::QuoteMeta(std::string(take_until(levels, '/'))));
  return fmt::format("^{}({})?$", fmt::join(patterns, "$/^"), suffix);
}

/// A timed benchmark hides its own slowdown, since it just runs fewer iterations. So the warm-up
/// determines each benchmark's iteration count, and both sides then run exactly that many.
class GoRecorder : public Recorder {
 public:
  void run_warm_up(const RecordingJob& job) override {
    const std::vector<std::string>& arguments = job.process.arguments;
    if (job.uses_shell || !std::ranges::contains(arguments, "test")) {
      throw Error(
          "--profiler go needs a single 'go test' command without shell syntax; for another "
          "command, write the profile to $PROFILE or use --profiler perf");
    }
    has_benchmarks_ = std::ranges::any_of(arguments, [](const std::string& argument) {
      return RE2::FullMatch(argument, R"(--?(test\.)?bench(=.*)?)");
    });
    const std::string output = job.supervisor.capture_stdout(
        make_test_options(
            job, "warm-up",
            has_benchmarks_ ? std::vector<std::string>{"-run=^$"} : std::vector<std::string>{}),
        job.description);
    IterationCounts& counts = job.side == Side::kBefore ? before_counts_ : after_counts_;
    counts = parse_iteration_counts(output);
    if (has_benchmarks_ && counts.empty()) {
      throw CommandError(job.description + " ran no benchmark; check the value of -bench", output);
    }
  }

  void record_profile(const RecordingJob& job) override {
    if (!has_benchmarks_) job.run_checked(make_test_options(job, "tests", {}));
    std::size_t part_index = 0;
    for (const auto& [name, count] : select_benchmarks(job)) {
      job.run_checked(make_test_options(job, std::to_string(part_index++),
                                        {"-run=^$", "-bench=" + make_benchmark_pattern(name),
                                         fmt::format("-benchtime={}x", count)}));
    }
    SubprocessOptions merge = job.process;
    merge.environment["CGO_ENABLED"] = "0";  // Go compiles the tool on first use.
    merge.arguments = {"go",      "tool",          "pprof", "-proto", "-symbolize=none",
                       "-output", job.profile_path};
    merge.arguments.append_range(list_profile_parts(job, ""));
    job.supervisor.run_process(merge).check_status("go tool pprof");
  }

  [[nodiscard]] std::vector<std::string> list_warnings() const override {
    std::vector<std::string> names;
    for (const auto& [name, count] : before_counts_) {
      if (!after_counts_.contains(name)) names.push_back(name + " (before)");
    }
    for (const auto& [name, count] : after_counts_) {
      if (!before_counts_.contains(name)) names.push_back(name + " (after)");
    }
    if (names.empty() || is_single_pair()) return {};
    return {fmt::format("Benchmarks that only one side has were not recorded: {}.",
                        fmt::join(names, ", "))};
  }

 private:
  /// Each side has one benchmark, so they are compared even if their names differ.
  [[nodiscard]] bool is_single_pair() const {
    return before_counts_.size() == 1 && after_counts_.size() == 1;
  }

  [[nodiscard]] IterationCounts select_benchmarks(const RecordingJob& job) const {
    if (is_single_pair()) {
      return {{(job.side == Side::kBefore ? before_counts_ : after_counts_).begin()->first,
               before_counts_.begin()->second}};
    }
    IterationCounts selected = before_counts_;
    std::erase_if(selected, [&](const auto& entry) {
      const std::string function_suffix = fmt::format(".{}", remove_procs_suffix(entry.first));
      return !after_counts_.contains(entry.first) ||
             std::ranges::any_of(job.decided_benchmarks, [&](const std::string& function) {
               return function.ends_with(function_suffix);
             });
    });
    if (selected.empty() && has_benchmarks_)
      throw Error("the sides have no Go benchmark in common");
    return selected;
  }

  /// The flags follow the user's, and so override them. -o keeps the test binary out of the
  /// working directory.
  static SubprocessOptions make_test_options(const RecordingJob& job, const std::string& part_name,
                                             std::vector<std::string> flags) {
    SubprocessOptions options = job.process;
    flags.insert(flags.end(), {"-count=1", "-o", job.scratch_directory / "bin/test", "-cpuprofile",
                               job.scratch_directory / part_name});
    options.arguments.insert_range(std::ranges::find(options.arguments, "-args"), flags);
    return options;
  }

  bool has_benchmarks_ = false;
  IterationCounts before_counts_;
  IterationCounts after_counts_;
};

}  // namespace

std::unique_ptr<Recorder> make_go_recorder() { return std::make_unique<GoRecorder>(); }

}  // namespace flamediff

#include <algorithm>
#include <ranges>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/cli/commands.h"
#include "flamediff/cli/run_progress.h"
#include "flamediff/cli/run_request.h"
#include "flamediff/cli/suite_command.h"
#include "flamediff/command/inputs.h"
#include "flamediff/io/output_files.h"
#include "flamediff/suite/suite_summary.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

constexpr std::string_view kRunHelp = R"(Examples:
  flamediff run --base origin/main --build make --fail-above 3 -- ./bench
  flamediff run --before 'node old.js' --after 'node new.js' -o diff.html

Usage: flamediff run [OPTION]... --base REF -- COMMAND [ARGUMENT]...
  or:  flamediff run [OPTION]... --before COMMAND --after COMMAND
Profiles both sides in alternating rounds until the gate is decided, and
compares them. Commits are built and run in temporary worktrees. The profiler
follows from the command's program, unless the command writes to $PROFILE.

Options:
{}
The comparison and output options of flamediff --help apply too.
Exit status: 0 done, 1 the gate failed, 2 an error or a blind gate.
)";

/// Records rounds and compares them until the gate is decided.
class RoundLoop {
 public:
  RoundLoop(const RunRequest& request, const Supervisor& supervisor, RunProgress& progress)
      : request_(request),
        supervisor_(supervisor),
        progress_(progress),
        session_(request.session, supervisor),
        test_(request.design, request.diff.compare) {}

  Suite run_rounds() {
    std::optional<std::string> timeout_warning;
    try {
      if (request_.session.build_command) show_status("building");
      session_.run_builds();
      show_status("warming up");
      session_.run_warm_ups();
      while (test_.needs_another_round()) run_round();
    } catch (const TimeoutError& error) {
      if (recordings_.empty()) throw Error("{} before the first round finished", error.what());
      timeout_warning =
          fmt::format("{} during round {}.", error.what(), test_.get_round_count() + 1);
    }
    Suite suite = test_.get_suite();
    if (timeout_warning) suite.warnings.push_back(*timeout_warning);
    suite.warnings.append_range(session_.list_warnings());
    suite.notes.insert(suite.notes.begin(), session_.describe_recording(test_.get_round_count()));
    if (suite.get_gate_status() == GateStatus::kInconclusive && !timeout_warning) {
      suite.notes.emplace_back("The gate was undecided at --max-runs.");
    }
    return suite;
  }

 private:
  void show_status(const std::string& status) {
    progress_.show_status(status, supervisor_.get_elapsed_time());
  }

  void run_round() {
    recordings_.append_range(
        session_.record_round(test_.get_round_count(), test_.list_decided_benchmarks()));
    std::ranges::stable_partition(
        recordings_, [](const Recording& recording) { return recording.side == Side::kBefore; });
    test_.evaluate_round([&](const CompareOptions& options, const auto& earlier_results) {
      DiffRequest diff = request_.diff;
      diff.compare = options;
      diff.view.before_label = session_.get_side_name(Side::kBefore);
      diff.view.after_label = session_.get_side_name(Side::kAfter);
      std::vector<BenchmarkProfiles> inputs;
      inputs.emplace_back("", read_recordings());
      return split_and_compare_suite(std::move(inputs), diff, earlier_results);
    });
    show_status(describe_round());
  }

  /// Reads every recording again, since a comparison consumes its profiles.
  [[nodiscard]] std::vector<Profile> read_recordings() const {
    NameOptions names = request_.diff.names;
    for (const std::string& path : session_.list_worktree_paths()) {
      names.renames.insert(names.renames.begin(),
                           {Pattern(fmt::format(R"(\Q{}/\E)", path), "TMPDIR"), ""});
    }
    std::vector<Profile> profiles = read_inputs(
        recordings_ | std::views::transform(&Recording::path) | std::ranges::to<std::vector>(),
        request_.diff.read, names);
    assign_sides(profiles, profiles.size() / 2);
    for (const auto& [profile, recording] : std::views::zip(profiles, recordings_)) {
      Run& run = profile.runs.front();
      run.pair_index = recording.pair_index;
      if (request_.session.profiler->writes_bare_sample_counts) run.sampling = SampleWeight{1};
      // A rename does not reach a location that is outside the frame's text, such as a module.
      for (const std::string& path : session_.list_worktree_paths()) {
        const std::string prefix = path + '/';
        for (Frame& frame : profile.frames) {
          if (!frame.location_in_text) take_prefix(frame.location, prefix);
        }
      }
      if (recording.pair_index < test_.get_round_count()) continue;
      for (const Frame& frame : profile.frames) {
        session_.check_source_path(recording.side, frame.location);
      }
    }
    return profiles;
  }

  [[nodiscard]] std::string describe_round() const {
    const Suite& suite = test_.get_suite();
    const BenchmarkRow row = make_benchmark_row(suite.benchmarks.front());
    const bool has_fixed_count = request_.design.min_rounds == request_.design.max_rounds;
    std::string text =
        fmt::format("round {} of {}{}: {}", test_.get_round_count(),
                    has_fixed_count ? "" : "at most ", request_.design.max_rounds, row.change);
    if (!row.interval.empty()) text += fmt::format(" ({})", row.interval);
    if (!request_.diff.split) return text;
    if (suite.get_gate_status()) {
      text += fmt::format(", {} of {} decided", test_.list_decided_benchmarks().size(),
                          suite.benchmarks.size());
    }
    return fmt::format("{}, worst: {}", text, row.name);
  }

  const RunRequest& request_;
  const Supervisor& supervisor_;
  RunProgress& progress_;
  RecordingSession session_;
  std::vector<Recording> recordings_;  ///< The side before comes first.
  SequentialTest test_;  ///< Without `--split`, it has one benchmark with an empty name.
};

/// The prefix keeps a CI service from taking a line for one of its commands.
void print_command_output(std::string_view output) {
  while (!output.empty()) {
    write_to_stderr(fmt::format("| {}\n", make_printable(take_until(output, '\n'))));
  }
}

Suite record_and_compare(const RunRequest& request) {
  RunProgress progress;
  const Supervisor supervisor(request.timeout,
                              [&](Seconds elapsed) { progress.update_elapsed_time(elapsed); });
  try {
    Suite suite = RoundLoop(request, supervisor, progress).run_rounds();
    progress.clear_line();
    return suite;
  } catch (const std::exception& error) {
    progress.clear_line();
    if (const auto* const command_error = dynamic_cast<const CommandError*>(&error)) {
      print_command_output(command_error->get_output());
    }
    throw;
  }
}

}  // namespace

int run_benchmarks(const std::vector<std::string>& words) {
  const auto separator = std::ranges::find(words, "--");
  std::vector<OptionSpec> specs = get_shared_option_specs();
  specs.append_range(get_run_option_specs());
  const Arguments arguments(specs, {words.begin(), separator});
  if (arguments.has_option("help")) {
    return print_to_stdout(fmt::format(kRunHelp, describe_options(get_run_option_specs())));
  }
  const RunRequest request =
      make_run_request(arguments, {std::ranges::next(separator, 1, words.end()), words.end()});
  check_output_paths(request.diff.outputs, {});

  const Suite suite = record_and_compare(request);
  if (request.diff.split) return write_suite_outputs(suite, request.diff);
  ComparisonView& view = *suite.benchmarks.front().view;
  view.options.notes.append_range(suite.notes);
  return write_comparison_outputs(view, suite.warnings, request.diff);
}

}  // namespace flamediff

#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/profile/value_pair.h"
#include "flamediff/record/command_line.h"
#include "flamediff/record/supervisor.h"

namespace flamediff {

/// One execution of one side's benchmark command.
struct RecordingJob {
  const Supervisor& supervisor;
  Side side;
  std::string description;    ///< The subject of error messages.
  SubprocessOptions process;  ///< The command without a profiler.
  bool uses_shell;
  std::filesystem::path scratch_directory;  ///< Exists, and is empty.
  std::filesystem::path profile_path;       ///< The one file that the recorder must write.
  /// The functions of suite benchmarks that need no more runs. A recorder may skip them.
  const std::set<std::string>& decided_benchmarks;

  /// Runs `options`, and throws CommandError if it fails. Returns the end of its output.
  std::string run_checked(const SubprocessOptions& options) const;
};

/// Runs benchmark commands under one profiler.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  Recorder(Recorder&&) = delete;
  Recorder& operator=(Recorder&&) = delete;
  virtual ~Recorder() = default;

  /// Throws an error with the remedy if the profiler cannot work. Called before the builds.
  virtual void check_profiler(const Supervisor& /*supervisor*/) const {}

  /// Runs the benchmark once to fill caches. Called for both sides before `record_profile`.
  virtual void run_warm_up(const RecordingJob& job) { record_profile(job); }

  virtual void record_profile(const RecordingJob& job) = 0;

  [[nodiscard]] virtual std::vector<std::string> list_warnings() const { return {}; }
};

struct Profiler {
  std::string_view name;
  std::string_view file_extension;
  /// Matches the names of the programs for which this profiler is the default. May be empty.
  std::string_view program_pattern;
  /// The profile's format does not state that its values are sample counts.
  bool writes_bare_sample_counts;
  std::unique_ptr<Recorder> (*make_recorder)();
};

[[nodiscard]] std::span<const Profiler> get_profilers();

/// Returns `custom` if `command` references $PROFILE, else the profiler of the last program in it
/// that has one, else `perf`.
[[nodiscard]] const Profiler& select_default_profiler(const CommandLine& command);

[[nodiscard]] std::unique_ptr<Recorder> make_go_recorder();
[[nodiscard]] std::unique_ptr<Recorder> make_node_recorder();
[[nodiscard]] std::unique_ptr<Recorder> make_perf_recorder();
[[nodiscard]] std::unique_ptr<Recorder> make_py_spy_recorder();

/// Returns `options` with `prefix` in front of its arguments.
[[nodiscard]] SubprocessOptions prepend_arguments(std::vector<std::string> prefix,
                                                  SubprocessOptions options);

/// Runs a profiler's `arguments`, and throws an error with `remedy` if it is not installed.
ProcessResult run_profiler_check(const Supervisor& supervisor, std::vector<std::string> arguments,
                                 std::string_view remedy);

/// Returns the files in the job's scratch directory. Throws CommandError with `output` if there
/// are none.
[[nodiscard]] std::vector<std::filesystem::path> list_profile_parts(const RecordingJob& job,
                                                                    const std::string& output);

}  // namespace flamediff

#include "flamediff/record/recorder.h"

#include <array>
#include <ranges>

#include "flamediff/base/pattern.h"
#include "flamediff/record/files.h"

namespace flamediff {
namespace {

/// The readers of callgrind and JFR files take concatenated files as one recording.
void concatenate_profile_parts(const RecordingJob& job, const std::string& output) {
  std::string bytes;
  for (const auto& path : list_profile_parts(job, output)) bytes += read_file_bytes(path);
  write_file_bytes(job.profile_path, bytes);
}

class CallgrindRecorder : public Recorder {
 public:
  void check_profiler(const Supervisor& supervisor) const override {
    run_profiler_check(supervisor, {"valgrind", "--version"}, "install the package valgrind")
        .check_status("valgrind --version");
  }

  void record_profile(const RecordingJob& job) override {
    const std::string output = job.run_checked(
        prepend_arguments({"valgrind", "--quiet", "--tool=callgrind", "--separate-callers=100",
                           "--trace-children=yes",
                           "--callgrind-out-file=" + (job.scratch_directory / "%p").native(), "--"},
                          job.process));
    concatenate_profile_parts(job, output);
  }
};

/// Uses JAVA_TOOL_OPTIONS, which also reaches the JVMs that Maven, Gradle and JMH fork.
class JfrRecorder : public Recorder {
 public:
  void record_profile(const RecordingJob& job) override {
    SubprocessOptions options = job.process;
    options.environment["JAVA_TOOL_OPTIONS"] += fmt::format(
        " -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"
        " -XX:FlightRecorderOptions=stackdepth=2048"
        " '-XX:StartFlightRecording=filename=\"{}\",settings=none,"
        "+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=2ms'",
        job.scratch_directory.native());
    concatenate_profile_parts(job, job.run_checked(options));
  }
};

/// The command writes the profile itself.
class CustomRecorder : public Recorder {
 public:
  void record_profile(const RecordingJob& job) override {
    SubprocessOptions options = job.process;
    options.environment["PROFILE"] = job.profile_path;
    if (!job.uses_shell) {
      for (std::string& argument : options.arguments) {
        argument = expand_profile_variable(argument, job.profile_path.native());
      }
    }
    const std::string output = job.run_checked(options);
    if (!std::filesystem::is_regular_file(job.profile_path)) {
      throw CommandError(job.description + " did not write the file $PROFILE", output);
    }
  }
};

template <typename ConcreteRecorder>
std::unique_ptr<Recorder> construct_recorder() {
  return std::make_unique<ConcreteRecorder>();
}

constexpr auto kProfilers = std::to_array<Profiler>({
    {"perf", ".perf", "", false, make_perf_recorder},
    {"callgrind", ".callgrind", "", false, construct_recorder<CallgrindRecorder>},
    {"node", ".cpuprofile", "^(node|nodejs|npm|npx|pnpm|yarn|tsx)$|\\.[cm]?js$", false,
     make_node_recorder},
    {"py-spy", ".folded", "^(python[0-9.]*t?|pytest|uv|poetry)$|\\.py$", true,
     make_py_spy_recorder},
    {"go", ".pb.gz", "^go$", false, make_go_recorder},
    {"jfr", ".jfr", "^(java|mvnw?|gradlew?|kotlin|scala)$", false, construct_recorder<JfrRecorder>},
    {"custom", ".profile", "", false, construct_recorder<CustomRecorder>},
});

}  // namespace

std::string RecordingJob::run_checked(const SubprocessOptions& options) const {
  ProcessResult result = supervisor.run_process(options);
  result.check_status(description);
  return std::move(result.output);
}

std::span<const Profiler> get_profilers() { return kProfilers; }

const Profiler& select_default_profiler(const CommandLine& command) {
  if (references_profile_variable(command.text)) return kProfilers.back();
  for (const std::string& program_name : std::views::reverse(command.program_names)) {
    for (const Profiler& profiler : kProfilers) {
      if (!profiler.program_pattern.empty() &&
          Pattern(profiler.program_pattern, profiler.name).matches_text(program_name)) {
        return profiler;
      }
    }
  }
  return kProfilers.front();
}

SubprocessOptions prepend_arguments(std::vector<std::string> prefix, SubprocessOptions options) {
  options.arguments.insert_range(options.arguments.begin(), std::move(prefix));
  return options;
}

ProcessResult run_profiler_check(const Supervisor& supervisor, std::vector<std::string> arguments,
                                 std::string_view remedy) {
  try {
    return supervisor.run_process({.arguments = std::move(arguments)});
  } catch (const ProgramNotFoundError& error) {
    throw Error("{}; {}, or select another --profiler", error.what(), remedy);
  }
}

std::vector<std::filesystem::path> list_profile_parts(const RecordingJob& job,
                                                      const std::string& output) {
  std::vector<std::filesystem::path> paths = list_nonempty_files(job.scratch_directory);
  if (paths.empty()) {
    throw CommandError(job.description +
                           " produced no profile; check that --profiler fits the program, and "
                           "that the program exits normally",
                       output);
  }
  return paths;
}

}  // namespace flamediff

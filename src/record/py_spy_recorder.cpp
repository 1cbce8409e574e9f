#include <re2/re2.h>

#include "flamediff/base/scan.h"
#include "flamediff/record/files.h"
#include "flamediff/record/recorder.h"

namespace flamediff {
namespace {

/// py-spy discards its child's exit status and can attach only to Python, so this launcher runs
/// the benchmark. Its arguments are a status file and the command.
constexpr std::string_view kLauncherScript = R"(import os, signal, sys
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
status = os.spawnvp(os.P_WAIT, sys.argv[2], sys.argv[2:])
with open(sys.argv[1], "w") as file:
    file.write(str(status))
)";

/// Drops the launcher's own samples, and the `process PID:"COMMAND"` frames, which differ between
/// the sides. COMMAND may contain newlines.
std::string remove_process_frames(const std::string& folded_text) {
  const RE2 process_frame(R"re((?s)process \d+:".*?"(;| \d+\n))re", RE2::Latin1);
  const RE2 rest_of_line("(.*\n?)", RE2::Latin1);
  std::string result;
  for (re2::StringPiece text(folded_text); !text.empty();) {
    int process_count = 0;
    std::string stack = ";";
    while (stack == ";" && RE2::Consume(&text, process_frame, &stack)) ++process_count;
    if (stack == ";") {
      RE2::Consume(&text, rest_of_line, &stack);
    } else {
      stack.insert(0, "[no Python frame]");
    }
    if (process_count > 1) result += stack;
  }
  return result;
}

class PySpyRecorder : public Recorder {
 public:
  void check_profiler(const Supervisor& supervisor) const override {
    run_profiler_check(supervisor, {"py-spy", "--version"}, "install it with 'pip install py-spy'")
        .check_status("py-spy --version");
  }

  void record_profile(const RecordingJob& job) override {
    const std::string launcher_path = job.scratch_directory / "launcher.py";
    const std::string status_path = job.scratch_directory / "status";
    const std::string folded_path = job.scratch_directory / "folded";
    const std::string& program = job.process.arguments.front();
    write_file_bytes(launcher_path, kLauncherScript);
    ProcessResult result = job.supervisor.run_process(
        prepend_arguments({"py-spy", "record", "--format=raw", "--rate=250", "--subprocesses",
                           "--full-filenames", "--output", folded_path, "--",
                           get_base_name(program).starts_with("python") ? program : "python3", "-S",
                           launcher_path, status_path},
                          job.process));
    // py-spy can exit with an error after it has written a complete profile.
    if (!std::filesystem::exists(status_path) || !std::filesystem::exists(folded_path)) {
      throw CommandError(fmt::format("py-spy could not record {}; it needs permission for ptrace "
                                     "(in a container, --cap-add SYS_PTRACE), and a version that "
                                     "supports this Python",
                                     job.description),
                         result.output);
    }
    const int status = std::stoi(read_file_bytes(status_path));
    result.status = {.exit_code = std::max(status, 0), .signal_number = std::max(-status, 0)};
    result.check_status(job.description);
    const std::string folded_text = remove_process_frames(read_file_bytes(folded_path));
    if (folded_text.empty()) {
      throw CommandError(job.description + " ended before py-spy took a sample; run it longer",
                         result.output);
    }
    write_file_bytes(job.profile_path, folded_text);
  }
};

}  // namespace

std::unique_ptr<Recorder> make_py_spy_recorder() { return std::make_unique<PySpyRecorder>(); }

}  // namespace flamediff

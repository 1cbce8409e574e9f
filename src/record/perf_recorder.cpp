#include <algorithm>

#include "flamediff/record/files.h"
#include "flamediff/record/recorder.h"

namespace flamediff {
namespace {

class PerfRecorder : public Recorder {
 public:
  void check_profiler(const Supervisor& supervisor) const override {
    constexpr std::string_view kInstallRemedy =
        "install the package linux-perf (Debian) or linux-tools-$(uname -r) (Ubuntu)";
    constexpr std::string_view kPermissionRemedy =
        "the kernel refused access to performance events: run 'sudo sysctl "
        "kernel.perf_event_paranoid=1' (a container also needs --cap-add PERFMON), or use "
        "--profiler callgrind, which needs no privilege";
    const TemporaryDirectory directory;
    std::vector<std::string> arguments = make_record_arguments(directory.get_path() / "perf.data");
    arguments.emplace_back("true");
    const ProcessResult result = run_profiler_check(supervisor, arguments, kInstallRemedy);
    const bool is_refused = result.output.contains("perf_event_paranoid") ||
                            result.output.contains("permission") ||
                            result.output.contains("not permitted");
    result.check_status("perf record", is_refused ? kPermissionRemedy : kInstallRemedy);
  }

  /// Lowers the frequency for a long benchmark, which bounds the size of each profile.
  void run_warm_up(const RecordingJob& job) override {
    constexpr double kTargetSampleCount = 20'000;
    constexpr int kMinFrequency = 99;
    const Seconds start_time = job.supervisor.get_elapsed_time();
    job.run_checked(job.process);
    const Seconds duration = job.supervisor.get_elapsed_time() - start_time;
    frequency_ = static_cast<int>(
        std::clamp<double>(kTargetSampleCount / duration.count(), kMinFrequency, frequency_));
  }

  /// Converts to text at once, because symbols come from binaries in a temporary worktree.
  void record_profile(const RecordingJob& job) override {
    const std::string data_path = job.scratch_directory / "perf.data";
    job.run_checked(prepend_arguments(make_record_arguments(data_path), job.process));
    job.supervisor
        .run_process({.arguments = {"perf", "script", "--no-inline", "--input", data_path},
                      .stdout_mode = StdoutMode::kFile,
                      .stdout_path = job.profile_path})
        .check_status("perf script");
    if (std::filesystem::is_empty(job.profile_path)) {
      throw Error("{} ended before perf took a sample; run it longer, or use --profiler callgrind",
                  job.description);
    }
  }

 private:
  [[nodiscard]] std::vector<std::string> make_record_arguments(const std::string& data_path) const {
    // Without --no-bpf-event, perf takes up to a second to exit.
    return {"perf",
            "record",
            "-g",
            "--no-bpf-event",
            "--no-buildid",
            "--no-buildid-cache",
            fmt::format("--freq={}", frequency_),
            "--output=" + data_path,
            "--"};
  }

  int frequency_ = 3999;
};

}  // namespace

std::unique_ptr<Recorder> make_perf_recorder() { return std::make_unique<PerfRecorder>(); }

}  // namespace flamediff

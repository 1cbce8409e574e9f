#include "flamediff/record/supervisor.h"

#include <atomic>
#include <csignal>

#include "flamediff/record/files.h"

namespace flamediff {
namespace {

constexpr std::size_t kMaxOutputBytes = 16 << 10;

std::atomic<int> pending_signal = 0;

void store_pending_signal(int signal_number) { pending_signal = signal_number; }

}  // namespace

void ProcessResult::check_status(std::string_view description, std::string_view remedy) const {
  if (status.is_success()) return;
  throw CommandError(fmt::format("{} {}{}{}", description, describe_exit_status(status),
                                 remedy.empty() ? "" : "; ", remedy),
                     output);
}

Supervisor::Supervisor(std::optional<Seconds> timeout, std::function<void(Seconds)> on_poll)
    : timeout_(timeout), on_poll_(std::move(on_poll)) {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    previous_handlers_[signal_number] = std::signal(signal_number, store_pending_signal);
    // A signal that nohup made the process ignore stays ignored.
    if (previous_handlers_[signal_number] == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

Supervisor::~Supervisor() {
  for (const auto& [signal_number, handler] : previous_handlers_) {
    std::signal(signal_number, handler);
  }
  if (pending_signal != 0) std::raise(pending_signal.exchange(0));
}

Seconds Supervisor::get_elapsed_time() const {
  return std::chrono::steady_clock::now() - start_time_;
}

void Supervisor::throw_if_cancelled() const {
  if (pending_signal != 0) throw Error("interrupted by signal {}", pending_signal.load());
  if (timeout_ && get_elapsed_time() >= *timeout_) {
    throw TimeoutError("--timeout of {:g} s expired", timeout_->count());
  }
}

ProcessResult Supervisor::run_process(const SubprocessOptions& options) const {
  throw_if_cancelled();
  Subprocess process(options);
  const ExitStatus status = process.wait_for_exit([&] {
    throw_if_cancelled();
    on_poll_(get_elapsed_time());
  });
  return {status, process.read_log(kMaxOutputBytes)};
}

std::string Supervisor::capture_stdout(SubprocessOptions options, std::string_view description,
                                       std::string_view remedy) const {
  const TemporaryDirectory directory;
  options.stdout_mode = StdoutMode::kFile;
  options.stdout_path = directory.get_path() / "stdout";
  ProcessResult result = run_process(options);
  std::string text = read_file_bytes(options.stdout_path);
  result.output.insert(0, text, text.size() - std::min(text.size(), kMaxOutputBytes));
  result.check_status(description, remedy);
  return text;
}

}  // namespace flamediff

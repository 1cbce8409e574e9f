#include "flamediff/io/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

constexpr std::chrono::milliseconds kPollInterval{10};
constexpr std::chrono::seconds kTerminationGracePeriod{2};

std::vector<char*> make_pointer_array(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Returns 0 or an errno value.
int spawn_process(const SubprocessOptions& options, int stdout_descriptor, int stderr_descriptor,
                  pid_t& process_id) {
  std::vector<std::string> arguments = options.arguments;
  std::vector<std::string> variables;
  for (const auto& [name, value] : options.environment) {
    variables.push_back(fmt::format("{}={}", name, value));
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, stdout_descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, stderr_descriptor, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!options.working_directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.working_directory.c_str());
  }
  // This process ignores both signals, and a child would inherit that disposition.
  sigset_t default_signals;
  sigemptyset(&default_signals);
  sigaddset(&default_signals, SIGPIPE);
  sigaddset(&default_signals, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &default_signals);
  sigset_t blocked_signals;  // A worker thread blocks interrupts.
  sigemptyset(&blocked_signals);
  posix_spawnattr_setsigmask(&attributes, &blocked_signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  const int error_number =
      posix_spawnp(&process_id, arguments.front().c_str(), &actions, &attributes,
                   make_pointer_array(arguments).data(), make_pointer_array(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error_number;
}

/// Signals by session, because programs such as ninja and timeout create process groups.
void signal_session(pid_t session_id, int signal_number) {
  kill(-session_id, signal_number);
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const auto process_id = static_cast<pid_t>(parse_digits(entry.path().filename().native()));
    if (process_id > 0 && getsid(process_id) == session_id && getpgid(process_id) != session_id) {
      kill(process_id, signal_number);
    }
  }
}

/// Does not reap the process, so its id cannot be reused yet.
bool has_process_exited(pid_t process_id) {
  siginfo_t information{};
  return waitid(P_PID, process_id, &information, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         information.si_pid != 0;
}

}  // namespace

Environment copy_environment() {
  Environment environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    std::string_view value = *variable;
    const std::string_view name = take_until(value, '=');
    environment.emplace(name, value);
  }
  return environment;
}

std::string describe_exit_status(ExitStatus status) {
  if (status.signal_number == 0) return fmt::format("exited with status {}", status.exit_code);
  return fmt::format("was terminated by signal {} ({})", status.signal_number,
                     strsignal(status.signal_number));
}

Subprocess::Subprocess(const SubprocessOptions& options) : log_file_(std::tmpfile(), std::fclose) {
  if (!log_file_) throw Error("cannot create a temporary file: {}", get_errno_message());
  const int log_descriptor = fileno(log_file_.get());
  fcntl(log_descriptor, F_SETFD, FD_CLOEXEC);
  fcntl(log_descriptor, F_SETFL, O_APPEND);
  std::signal(SIGCHLD, SIG_DFL);  // An inherited SIG_IGN would discard the exit status.

  File stdout_file(nullptr, std::fclose);
  if (options.stdout_mode == StdoutMode::kPipe) {
    std::array<int, 2> descriptors{};
    if (pipe2(descriptors.data(), O_CLOEXEC) != 0) {
      throw Error("cannot create a pipe: {}", get_errno_message());
    }
    stdout_pipe_.reset(fdopen(descriptors[0], "r"));
    stdout_file.reset(fdopen(descriptors[1], "w"));
  } else if (options.stdout_mode == StdoutMode::kFile) {
    stdout_file.reset(std::fopen(options.stdout_path.c_str(), "we"));
    if (!stdout_file) throw Error("cannot write {}: {}", options.stdout_path, get_errno_message());
  }
  errno = spawn_process(options, stdout_file ? fileno(stdout_file.get()) : log_descriptor,
                        log_descriptor, process_id_);
  const std::string& program = options.arguments.front();
  if (errno == ENOENT) throw ProgramNotFoundError("cannot run {}: program not found", program);
  if (errno != 0) throw Error("cannot run {}: {}", program, get_errno_message());
}

Subprocess::~Subprocess() {
  if (exit_status_) return;
  stdout_pipe_.reset();
  signal_session(process_id_, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + kTerminationGracePeriod;
  while (!has_process_exited(process_id_) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(kPollInterval);
  }
  signal_session(process_id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process_id_, nullptr, 0));
}

std::size_t Subprocess::read_stdout(std::span<char> buffer) {
  const ssize_t byte_count =
      TEMP_FAILURE_RETRY(read(fileno(stdout_pipe_.get()), buffer.data(), buffer.size()));
  if (byte_count < 0) throw Error("cannot read from a subprocess: {}", get_errno_message());
  return static_cast<std::size_t>(byte_count);
}

ExitStatus Subprocess::wait_for_exit(const std::function<void()>& on_poll) {
  if (exit_status_) return *exit_status_;
  while (on_poll && !has_process_exited(process_id_)) {
    on_poll();
    std::this_thread::sleep_for(kPollInterval);
  }
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(process_id_, &status, 0)) < 0) {
    throw Error("cannot wait for a subprocess: {}", get_errno_message());
  }
  exit_status_ = WIFSIGNALED(status) ? ExitStatus{.signal_number = WTERMSIG(status)}
                                     : ExitStatus{.exit_code = WEXITSTATUS(status)};
  return *exit_status_;
}

std::string Subprocess::read_log(std::size_t max_bytes) const {
  const int descriptor = fileno(log_file_.get());
  const auto log_size = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
  std::string text(std::min(log_size, max_bytes), '\0');
  const ssize_t byte_count =
      pread(descriptor, text.data(), text.size(), static_cast<off_t>(log_size - text.size()));
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(byte_count, 0)));
  return text;
}

}  // namespace flamediff

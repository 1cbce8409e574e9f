#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "flamediff/io/subprocess.h"

namespace flamediff {

using Seconds = std::chrono::duration<double>;

/// A build, benchmark, profiler or git command failed.
class CommandError : public Error {
 public:
  CommandError(std::string_view message, std::string command_output)
      : Error("{}", message), output_(std::make_shared<std::string>(std::move(command_output))) {}

  [[nodiscard]] const std::string& get_output() const { return *output_; }

 private:
  std::shared_ptr<const std::string> output_;  ///< Shared, so that copying cannot throw.
};

class TimeoutError : public Error {
 public:
  using Error::Error;
};

struct ProcessResult {
  ExitStatus status;
  std::string output;  ///< The end of the process's log.

  /// Throws CommandError unless the process succeeded. `description` is the message's subject.
  void check_status(std::string_view description, std::string_view remedy = "") const;
};

/// Runs subprocesses under one deadline. While it exists, SIGINT, SIGTERM, SIGHUP and SIGQUIT
/// become an exception, so that destructors clean up; its own destructor raises the signal again.
class Supervisor {
 public:
  /// `on_poll` is called with the elapsed time while a subprocess runs.
  Supervisor(std::optional<Seconds> timeout, std::function<void(Seconds)> on_poll);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  Supervisor(Supervisor&&) = delete;
  Supervisor& operator=(Supervisor&&) = delete;
  ~Supervisor();

  /// After a signal or the timeout, terminates the subprocess and throws Error or TimeoutError.
  [[nodiscard]] ProcessResult run_process(const SubprocessOptions& options) const;

  /// As `run_process` followed by `check_status`, and returns the process's stdout.
  [[nodiscard]] std::string capture_stdout(SubprocessOptions options, std::string_view description,
                                           std::string_view remedy = "") const;

  [[nodiscard]] Seconds get_elapsed_time() const;

 private:
  void throw_if_cancelled() const;

  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  std::optional<Seconds> timeout_;
  std::function<void(Seconds)> on_poll_;
  std::map<int, void (*)(int)> previous_handlers_;
};

}  // namespace flamediff

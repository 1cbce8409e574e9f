#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flamediff/base/error.h"

namespace flamediff {

using Environment = std::map<std::string, std::string>;

/// Returns a copy of this process's environment variables.
[[nodiscard]] Environment copy_environment();

/// Where a subprocess's stdout goes. Its stderr always goes to the log.
enum class StdoutMode : std::uint8_t { kLog, kPipe, kFile };

struct SubprocessOptions {
  std::vector<std::string> arguments;  ///< The first is searched on PATH. No shell is involved.
  std::string working_directory;       ///< Empty for the current directory.
  Environment environment = copy_environment();
  StdoutMode stdout_mode = StdoutMode::kLog;
  std::string stdout_path;  ///< For StdoutMode::kFile.
};

/// The program of a subprocess does not exist.
class ProgramNotFoundError : public Error {
 public:
  using Error::Error;
};

struct ExitStatus {
  int exit_code = 0;
  int signal_number = 0;  ///< Nonzero if a signal terminated the process.

  [[nodiscard]] bool is_success() const { return exit_code == 0 && signal_number == 0; }
};

/// Returns a phrase such as "exited with status 3".
[[nodiscard]] std::string describe_exit_status(ExitStatus status);

/// A child process in a new session, with stdin from /dev/null. If it is destroyed before it has
/// been waited for, every process in that session is terminated.
class Subprocess {
 public:
  /// Throws ProgramNotFoundError or Error.
  explicit Subprocess(const SubprocessOptions& options);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  Subprocess(Subprocess&&) = delete;
  Subprocess& operator=(Subprocess&&) = delete;
  ~Subprocess();

  /// Requires StdoutMode::kPipe. Blocks, and returns the byte count: 0 at end of file.
  std::size_t read_stdout(std::span<char> buffer);

  /// Calls `on_poll`, if given, every few milliseconds until the process exits. It may throw.
  ExitStatus wait_for_exit(const std::function<void()>& on_poll = {});

  /// Returns at most the last `max_bytes` of the log.
  [[nodiscard]] std::string read_log(std::size_t max_bytes = std::string::npos) const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  File log_file_;
  File stdout_pipe_{nullptr, std::fclose};
  pid_t process_id_ = 0;
  std::optional<ExitStatus> exit_status_;
};

}  // namespace flamediff

#include "flamediff/io/output_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <system_error>

#include "flamediff/base/error.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

namespace fs = std::filesystem;
using Status = struct stat;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP};

void handle_interrupt(int signal) {
  AtomicFile::remove_temporary_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

struct BrokenPipe {};

std::optional<Status> find_file_status(const std::string& path, int standard_stream) {
  Status status{};
  const int result =
      path == kStandardStream ? fstat(standard_stream, &status) : stat(path.c_str(), &status);
  return result == 0 ? std::optional(status) : std::nullopt;
}

bool is_same_file(const std::optional<Status>& a, const std::optional<Status>& b) {
  return a && b && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/// Follows symbolic links, also to a file that does not exist yet.
std::string resolve_target_path(const std::string& path) {
  constexpr int kMaxLinks = 40;
  fs::path target = fs::absolute(path);
  std::error_code ignored;
  for (int i = 0; i < kMaxLinks && fs::is_symlink(target, ignored); ++i) {
    target = target.parent_path() / fs::read_symlink(target);
  }
  const fs::path resolved = fs::weakly_canonical(target, ignored);
  return resolved.empty() ? target : resolved;
}

void write_all(int descriptor, std::string_view name, const WriteOutput& write_output) {
  constexpr int kOutputPipeBytes = 1 << 20;
  fcntl(descriptor, F_SETPIPE_SZ, kOutputPipeBytes);  // Fewer context switches, if it is a pipe.
  Sink sink([&](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor, bytes.data(), bytes.size());
      if (written < 0 && errno == EPIPE) throw BrokenPipe{};
      if (written < 0 && errno != EINTR)
        throw Error("cannot write {}: {}", name, get_errno_message());
      bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
  });
  try {
    write_output(sink);
    sink.flush();
  } catch (const BrokenPipe&) {
    return;
  }
}

}  // namespace

bool is_standard_output(const std::string& path) {
  if (path == kStandardStream) return true;
  const std::optional<Status> status = find_file_status(path, STDOUT_FILENO);
  // Several outputs may go to /dev/null while standard output does too.
  if (is_same_file(status, find_file_status("/dev/null", STDOUT_FILENO)))
    return path == "/dev/stdout";
  return is_same_file(status, find_file_status(std::string(kStandardStream), STDOUT_FILENO));
}

void check_outputs(const std::vector<std::string>& outputs,
                   const std::vector<std::string>& inputs) {
  std::vector<std::string> targets;
  for (const std::string& output : outputs) {
    const std::string_view name =
        output == kStandardStream ? "standard output" : std::string_view(output);
    if (output.empty()) throw Error("an output's name is empty");
    const std::optional<Status> status = find_file_status(output, STDOUT_FILENO);
    if (status && S_ISDIR(status->st_mode)) throw Error("cannot write {}: it is a directory", name);
    if (status && !S_ISREG(status->st_mode)) continue;
    for (const std::string& input : inputs) {
      if (is_same_file(status, find_file_status(input, STDIN_FILENO))) {
        throw Error("{} is also an input; write to another file", name);
      }
    }
    if (is_standard_output(output)) continue;
    const std::string target = resolve_target_path(output);
    if (std::ranges::contains(targets, target)) throw Error("{} is given as an output twice", name);
    if (access(status ? target.c_str() : fs::path(target).parent_path().c_str(), W_OK) != 0) {
      throw Error("cannot write {}: {}", name, get_errno_message());
    }
    targets.push_back(target);
  }
}

void install_signal_handlers() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : kInterrupts) {
    if (std::signal(signal, handle_interrupt) == SIG_IGN)
      std::signal(signal, SIG_IGN);  // As under nohup.
  }
}

void OutputFiles::write(const std::string& path, const WriteOutput& write_output) {
  if (is_standard_output(path)) return write_all(STDOUT_FILENO, "standard output", write_output);
  const std::optional<Status> existing = find_file_status(path, STDOUT_FILENO);
  if (existing && !S_ISREG(existing->st_mode)) {
    const File device(std::fopen(path.c_str(), "we"), std::fclose);
    if (!device) throw Error("cannot write {}: {}", path, get_errno_message());
    return write_all(fileno(device.get()), path, write_output);
  }
  const auto report_errors = [&](const auto& operation) {
    try {
      operation();
    } catch (const std::system_error& error) {
      throw Error("cannot write {}: {}", path, error.code().message());
    }
  };
  report_errors([&] { files_.emplace_back(resolve_target_path(path)); });
  AtomicFile& file = files_.back();
  write_all(file.get_descriptor(), path, write_output);
  report_errors([&] { file.close_descriptor(); });
  if (existing && check_replacement_) check_replacement_(path, file.get_temporary_path());
}

void OutputFiles::commit() {
  // An interrupt must not leave some files replaced and others not.
  sigset_t interrupts;
  sigset_t previous_mask;
  sigemptyset(&interrupts);
  for (const int signal : kInterrupts) sigaddset(&interrupts, signal);
  pthread_sigmask(SIG_BLOCK, &interrupts, &previous_mask);
  const std::unique_ptr<sigset_t, void (*)(sigset_t*)> mask_restorer(
      &previous_mask, [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); });
  for (; !files_.empty(); files_.pop_front()) files_.front().commit();
}

void write_to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void report(std::string_view message) {
  write_to_stderr("flamediff: " + make_printable(message) + "\n");
}

}  // namespace flamediff

#include "flamediff/cli/run_progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "flamediff/base/text.h"
#include "flamediff/io/output_files.h"

namespace flamediff {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

std::string format_status_line(const std::string& status, Seconds elapsed_time) {
  const auto seconds = static_cast<int>(elapsed_time.count());
  return fmt::format("[{}:{:02}] {}", seconds / 60, seconds % 60, status);
}

bool is_interactive_terminal() {
  Environment environment = copy_environment();
  return isatty(STDERR_FILENO) != 0 && !environment.contains("CI") && environment["TERM"] != "dumb";
}

/// A line that wraps cannot be redrawn.
std::size_t get_max_line_columns() {
  constexpr std::size_t kDefaultColumns = 80;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return (size.ws_col > 1 ? size.ws_col : kDefaultColumns) - 1;
}

}  // namespace

RunProgress::RunProgress() : is_terminal_(is_interactive_terminal()) {}

void RunProgress::show_status(const std::string& status, Seconds elapsed_time) {
  status_ = status;
  if (!is_terminal_) write_to_stderr(format_status_line(status_, elapsed_time) + "\n");
  update_elapsed_time(elapsed_time);
}

void RunProgress::update_elapsed_time(Seconds elapsed_time) {
  if (!is_terminal_ || status_.empty()) return;
  std::string line = format_status_line(status_, elapsed_time);
  if (line == displayed_line_) return;
  write_to_stderr(std::string(kEraseLine) + truncate_to_columns(line, get_max_line_columns()));
  displayed_line_ = std::move(line);
}

void RunProgress::clear_line() {
  if (!std::exchange(displayed_line_, "").empty()) write_to_stderr(kEraseLine);
}

}  // namespace flamediff

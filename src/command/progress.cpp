#include "flamediff/command/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "flamediff/io/output_files.h"
#include "flamediff/view/number_format.h"

namespace flamediff {
namespace {

using namespace std::chrono_literals;

/// Zero if any path is a pipe, whose size is unknown.
double compute_total_size(const std::vector<std::string>& paths) {
  double total = 0;
  for (const std::string& path : paths) {
    std::error_code error;
    total += static_cast<double>(std::filesystem::file_size(path, error));
    if (error) return 0;
  }
  return total;
}

}  // namespace

Progress::Progress(const std::vector<std::string>& paths) {
  if (isatty(STDERR_FILENO) == 0 || std::getenv("CI") != nullptr)
    return;  // NOLINT(concurrency-mt-unsafe)
  display_ = std::jthread([this, total = compute_total_size(paths)](const std::stop_token& stop) {
    constexpr std::string_view kClearLine = "\r\x1b[K";
    const Unit bytes = parse_unit("bytes");
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    bool has_shown = false;
    while (!timer.wait_for(lock, stop, has_shown ? 200ms : 1000ms,
                           [&] { return stop.stop_requested(); })) {
      write_to_stderr(fmt::format("{}Reading: {}{}", kClearLine,
                                  format_amount(static_cast<double>(bytes_read_), bytes),
                                  total > 0 ? " of " + format_amount(total, bytes) : ""));
      has_shown = true;
    }
    if (has_shown) write_to_stderr(kClearLine);
  });
}

}  // namespace flamediff

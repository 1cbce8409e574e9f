#pragma once

#include <string>

#include "flamediff/record/supervisor.h"

namespace flamediff {

/// The progress of `flamediff run` on stderr: one updating line on a terminal, and one line for
/// each step in a log.
class RunProgress {
 public:
  RunProgress();

  void show_status(const std::string& status, Seconds elapsed_time);

  /// Redraws the terminal's line if the displayed time has changed.
  void update_elapsed_time(Seconds elapsed_time);

  /// Erases the terminal's line, so that other output can follow.
  void clear_line();

 private:
  bool is_terminal_;
  std::string status_;
  std::string displayed_line_;
};

}  // namespace flamediff

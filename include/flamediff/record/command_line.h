#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace flamediff {

/// A build or benchmark command.
struct CommandLine {
  std::string text;  ///< For reports.
  /// The command's words, or a bash invocation if it needs a shell.
  std::vector<std::string> arguments;
  /// The base name of the program of each simple command, in order.
  std::vector<std::string> program_names;
  bool uses_shell = false;
};

/// Parses shell code. A simple command is split into words, so that profilers start it directly.
[[nodiscard]] CommandLine parse_command_line(const std::string& text);

/// Makes a command of words that a shell has split already. A single word is shell code.
[[nodiscard]] CommandLine make_command_line(const std::vector<std::string>& words);

/// Returns whether `text` contains `$PROFILE` or `${PROFILE`.
[[nodiscard]] bool references_profile_variable(std::string_view text);

/// Replaces `$PROFILE` and `${PROFILE}` in `argument` with `profile_path`.
[[nodiscard]] std::string expand_profile_variable(std::string argument,
                                                  std::string_view profile_path);

}  // namespace flamediff

#include "flamediff/record/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "flamediff/base/pattern.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

constexpr std::string_view kCommandSeparators = "|&;()\n";
constexpr std::string_view kShellMetacharacters = "|&;()\n<>$`\\*?[{~#!";
constexpr auto kShellKeywords = std::to_array<std::string_view>(
    {".", "cd", "command", "eval", "exec", "exit", "export", "set", "source", "time", "ulimit"});

struct ShellWords {
  std::vector<std::vector<std::string>> simple_commands{1};
  bool needs_shell = false;
};

/// Splits at blanks and separators, and removes quotes. The words are exact unless `needs_shell`.
ShellWords split_shell_words(std::string_view text) {
  ShellWords result;
  bool is_in_word = false;
  char open_quote = 0;
  for (const char character : text) {
    if (open_quote == 0 && (is_blank(character) || kCommandSeparators.contains(character))) {
      is_in_word = false;
      if (is_blank(character)) continue;
      result.needs_shell = true;
      result.simple_commands.emplace_back();
      continue;
    }
    if (!std::exchange(is_in_word, true)) result.simple_commands.back().emplace_back();
    if (open_quote == 0 ? character == '\'' || character == '"' : character == open_quote) {
      open_quote = open_quote == 0 ? character : '\0';
      continue;
    }
    const std::string_view special = open_quote == 0     ? kShellMetacharacters
                                     : open_quote == '"' ? "$`\\"
                                                         : "";
    result.needs_shell |= special.contains(character);
    result.simple_commands.back().back() += character;
  }
  result.needs_shell |= open_quote != 0;
  return result;
}

/// Returns the base name of the first word that is not an assignment or a launcher such as `env`.
std::string find_program_name(const std::vector<std::string>& words) {
  const auto program = std::ranges::find_if(words, [](const std::string& word) {
    return !word.contains('=') && word != "env" && word != "exec" && word != "time";
  });
  return program == words.end() ? "" : std::string(get_base_name(*program));
}

std::string quote_shell_word(const std::string& word) {
  const bool is_plain = std::ranges::all_of(word, [](char character) {
    return is_word_char(character) || std::string_view("-./=:,+@%").contains(character);
  });
  return is_plain && !word.empty() ? word : fmt::format("'{}'", replace_all(word, "'", R"('\'')"));
}

}  // namespace

CommandLine parse_command_line(const std::string& text) {
  const ShellWords words = split_shell_words(text);
  CommandLine command{.text = text, .arguments = words.simple_commands.front()};
  for (const std::vector<std::string>& simple_command : words.simple_commands) {
    if (!simple_command.empty()) command.program_names.push_back(find_program_name(simple_command));
  }
  command.uses_shell = words.needs_shell || command.arguments.empty() ||
                       command.arguments.front().contains('=') ||
                       std::ranges::contains(kShellKeywords, command.arguments.front());
  if (command.uses_shell) command.arguments = {"bash", "-eo", "pipefail", "-c", text};
  return command;
}

CommandLine make_command_line(const std::vector<std::string>& words) {
  if (words.size() == 1) return parse_command_line(words.front());
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + quote_shell_word(word);
  const std::string program_name = find_program_name(words);
  return {.text = text,
          .arguments = words,
          .program_names = {program_name},
          .uses_shell = Pattern("^(ba|da|z)?sh$", "shell").matches_text(program_name)};
}

bool references_profile_variable(std::string_view text) {
  return Pattern(R"(\$\{?PROFILE\b)", "$PROFILE").matches_text(text);
}

std::string expand_profile_variable(std::string argument, std::string_view profile_path) {
  Pattern(R"(\$PROFILE\b|\$\{PROFILE\})", "$PROFILE")
      .replace(argument, replace_all(profile_path, "\\", "\\\\"));
  return argument;
}

}  // namespace flamediff

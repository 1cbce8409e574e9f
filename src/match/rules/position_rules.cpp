#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

/// Takes a final `:LINE`, `:LINE:COLUMN`, `:FIRST-LAST`, `#LLINE` or `, line LINE`.
std::optional<Position> take_position_suffix(std::string_view& text) {
  if (take_any_suffix(text, {":-1", ":?"})) return Position{};
  std::string_view rest = text;
  std::string_view last = take_trailing(rest, is_digit);
  if (last.empty()) return std::nullopt;
  if (take_suffix(rest, "-")) last = take_trailing(rest, is_digit);
  if (last.empty() || !take_any_suffix(rest, {":", "#L", ":line ", ", line ", " line "})) {
    return std::nullopt;
  }
  const std::string_view first = take_number_suffix(rest, ":");
  text = rest;
  if (first.empty()) return Position{parse_digits(last), 0};
  return Position{parse_digits(first), static_cast<std::uint32_t>(parse_digits(last))};
}

/// For text in which a dot more often separates a class from its method, or a host from its domain.
bool has_source_extension(std::string_view path) {
  static constexpr auto kExtensions = std::to_array<std::string_view>(
      {"R",   "S",     "c",   "cc",    "cjs",  "clj", "cpp", "cr",  "cs",  "cu",  "cxx",
       "d",   "dart",  "erb", "erl",   "ex",   "exs", "f",   "f90", "fs",  "go",  "groovy",
       "h",   "hh",    "hpp", "hs",    "java", "jl",  "js",  "jsx", "kt",  "lua", "m",
       "mjs", "ml",    "mm",  "nim",   "php",  "pl",  "pm",  "py",  "pyx", "rb",  "rs",
       "s",   "scala", "sh",  "swift", "tcc",  "ts",  "tsx", "zig"});
  const std::string_view extension = take_trailing(path, is_alphanumeric);
  return path.size() > 1 && path.ends_with('.') && std::ranges::contains(kExtensions, extension);
}

bool is_file_path(std::string_view text) {
  constexpr std::size_t kMaxExtensionSize = 4;
  if (text.starts_with('<')) return text.ends_with('>');
  if (text.starts_with('/') || text.starts_with("node:") || text.contains("://")) return true;
  if (text.contains("::")) return false;
  if (text.contains(".so.") || has_source_extension(text)) return true;
  const std::string_view extension = take_trailing(text, is_word_char);
  return text.size() > 1 && text.ends_with('.') && !extension.empty() &&
         extension.size() <= kMaxExtensionSize && is_letter(extension[0]);
}

/// `text` consists of `name` and `file`.
RuleResult set_frame_parts(RuleContext& context, std::string_view text, std::string_view name,
                           std::string_view file, std::optional<Position> position) {
  Frame& frame = context.frame;
  frame.text = text;
  frame.name = name;
  frame.location = file;
  frame.location_in_text = true;
  if (position && frame.identity == Identity::kText) frame.position = *position;
  if (position) context.set_sampled_position(*position);
  return RuleResult::kStop;
}

RuleResult drop_line(RuleContext& context, std::string_view name, Position position) {
  context.set_name(name);
  context.set_sampled_position(position);
  return RuleResult::kStop;
}

/// Splits `module:function:line`, whatever the module is.
RuleResult split_python_frame(RuleContext& context) {
  std::string_view text = context.frame.text;
  const std::optional<Position> position = take_position_suffix(text);
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || colon + 1 == text.size()) {
    return RuleResult::kContinue;
  }
  return set_frame_parts(context, text, text.substr(colon + 1), text.substr(0, colon), position);
}

RuleResult parse_austin_frame(RuleContext& context) {
  if (!context.dialect.is_austin) return RuleResult::kContinue;
  std::string_view rest = context.frame.text;
  if (take_prefix(rest, "L") && is_digits(rest)) {  // `austin -a` writes each line as a frame.
    context.frame.role = Role::kOmitted;
    context.set_sampled_position({parse_digits(rest)});
    return RuleResult::kStop;
  }
  return rest.starts_with("native@") ? RuleResult::kContinue : split_python_frame(context);
}

/// The final number is an offset, not a line.
RuleResult parse_austin_native_frame(RuleContext& context) {
  std::string_view name = context.frame.text;
  if (!take_prefix(name, "native@") || take_leading(name, is_hex_digit).empty() ||
      !take_prefix(name, ":")) {
    return RuleResult::kContinue;
  }
  take_position_suffix(name);
  if (name.empty()) name = "[unknown]";
  return set_frame_parts(context, context.concatenate({"native:", name}), name, "native", {});
}

RuleResult parse_file_in_parentheses(RuleContext& context) {
  std::string_view name = context.frame.text;
  std::optional<std::string_view> file = take_parenthesized_suffix(name);
  if (!file || file->contains("lambda at ")) return RuleResult::kContinue;
  if (std::string_view line = *file; take_prefix(line, "line ") && is_digits(line)) {
    return drop_line(context, name, {parse_digits(line)});
  }
  const std::optional<Position> position = take_position_suffix(*file);
  if (position && file->empty() && !name.empty()) return drop_line(context, name, *position);
  if (!is_file_path(*file) && (!position || file->empty())) return RuleResult::kContinue;
  const std::string_view text = context.concatenate({name, " (", *file, ")"});
  return set_frame_parts(context, text, name, *file, position);
}

RuleResult parse_file_beside_dash(RuleContext& context) {
  constexpr std::string_view kSeparator = " - ";
  std::string_view text = context.frame.text;
  std::optional<Position> position = take_position_suffix(text);
  const std::size_t offset = text.find(kSeparator);
  if (offset == std::string_view::npos) return RuleResult::kContinue;
  const std::string_view left = text.substr(0, offset);
  const std::string_view right = text.substr(offset + kSeparator.size());
  if (position) return set_frame_parts(context, text, left, right, position);
  std::string_view file = left;
  position = take_position_suffix(file);
  if (position && !file.empty()) {
    text = context.concatenate({file, kSeparator, right});
    return set_frame_parts(context, text, right, file, position);
  }
  return is_file_path(right) ? set_frame_parts(context, text, left, right, {})
                             : RuleResult::kContinue;
}

RuleResult parse_file_before_colon(RuleContext& context) {
  std::string_view text = context.frame.text;
  const bool has_line = take_position_suffix(text).has_value();
  const std::string_view file = text.substr(0, text.rfind(':'));
  if (file.size() + 1 < text.size() && is_digit(text[file.size() + 1]))
    return RuleResult::kContinue;
  const bool is_python = file.ends_with(".py") || (file.starts_with('<') && file.ends_with('>'));
  // In `name url:LINE`, the last colon belongs to the URL.
  const bool is_url = text.substr(file.size()).contains('/') || file.ends_with(" node");
  const bool is_file_first =
      has_line && !is_url && !has_source_extension(text) && is_file_path(file);
  return is_python || is_file_first ? split_python_frame(context) : RuleResult::kContinue;
}

RuleResult parse_file_after_space(RuleContext& context) {
  std::string_view text = context.frame.text;
  const std::optional<Position> position = take_position_suffix(text);
  const std::size_t space = std::min(text.find(" /"), text.rfind(' '));
  if (space == std::string_view::npos || space == 0) return RuleResult::kContinue;
  const std::string_view file = text.substr(space + 1);
  const bool has_column = position && position->column != 0;
  const bool is_file =
      position ? has_column || is_file_path(file) || file.contains(".<") : is_script_path(file);
  if (!is_file) return RuleResult::kContinue;
  std::string_view name = text.substr(0, space);
  const bool has_preposition = take_any_suffix(name, {" at", " in", " @"});
  set_frame_parts(context, text, name, file, position);
  // V8 gives the position of the definition, which distinguishes the methods of two classes.
  if (has_column && !has_preposition && is_script_path(file)) {
    context.frame.identity = Identity::kDefinition;
  }
  return RuleResult::kStop;
}

/// Any other spelling of `file.ext:LINE`, with the name before or after it.
RuleResult parse_embedded_position(RuleContext& context) {
  if (!context.characters.contains_any(CharacterSet(":# "))) return RuleResult::kContinue;
  const std::string_view text = context.frame.text;
  // These positions are parts of a type's name. `parse_sequence_numbers` handles them.
  if (text.contains("lambda at ") || text.contains("{closure")) return RuleResult::kContinue;
  std::optional<Token> line;
  for_each_token<is_digit>(text, [&](const Token& number) {
    std::string_view head = number.prefix;
    if (!line && take_any_suffix(head, {":", "#L", ", line "}) && has_source_extension(head)) {
      line = Token{head, number.text, number.suffix};
    }
  });
  if (!line) return RuleResult::kContinue;
  Position position{parse_digits(line->text)};
  std::string_view tail = line->suffix;
  if (std::string_view rest = tail; take_prefix(rest, ":") && !rest.empty() && is_digit(rest[0])) {
    position.column = static_cast<std::uint32_t>(parse_digits(take_leading(rest, is_digit)));
    tail = rest;
  }

  const auto is_separator = [](char c) { return std::string_view(" :@([").contains(c); };
  std::string_view name = line->prefix;
  const std::string_view file = take_trailing(name, [&](char c) { return !is_separator(c); });
  take_trailing(name, is_separator);
  if (name.empty()) {
    name = tail;
    take_prefix(name, ":in ");
    if (take_leading(name, is_separator).contains('(')) take_suffix(name, ")");
    if (take_any_prefix(name, {"`", "'"})) take_suffix(name, "'");
  }
  set_frame_parts(context, context.concatenate({line->prefix, tail}), name.empty() ? file : name,
                  file, position);
  // With no name, as in LuaJIT's `app.lua:12`, only the position identifies the function.
  if (name.empty()) context.frame.identity = Identity::kAnonymous;
  return RuleResult::kStop;
}

/// `Class.method` or `ns::function`, but not `example.com` or `tcp:port`.
bool is_qualified_method(std::string_view name) {
  std::string_view scope = name;
  const std::string_view method =
      take_trailing(scope, [](char c) { return c != '.' && c != ':' && c != '#' && c != '/'; });
  if (method.empty() || is_digit(method[0]) || name.contains("://")) return false;
  return scope.ends_with("::") ||
         (ends_with_any(scope, {".", "#"}) &&
          (scope.contains('/') || std::ranges::any_of(name, is_uppercase)));
}

RuleResult drop_bytecode_index(RuleContext& context) {
  std::string_view name = context.frame.text;
  if (!take_suffix(name, "@-1") && take_number_suffix(name, "@").empty()) {
    return RuleResult::kContinue;
  }
  if (is_qualified_method(strip_line_suffix(name).value_or(name))) context.set_name(name);
  return RuleResult::kContinue;
}

RuleResult parse_line_after_name(RuleContext& context) {
  std::string_view name = context.frame.text;
  const std::optional<Position> position = take_position_suffix(name);
  if (!position || name.empty() || name.ends_with(':')) return RuleResult::kContinue;
  std::string_view method = name;
  take_number_suffix(method, "@");
  if (is_qualified_method(method)) return drop_line(context, method, *position);
  return context.dialect.has_line_suffixes ? drop_line(context, name, *position)
                                           : RuleResult::kContinue;
}

constexpr auto kPositionRules = std::to_array<Rule>({
    {"", parse_austin_frame},           // Austin: module:func:12, L12
    {"@:", parse_austin_native_frame},  // austinp: native@7f786aa7a305:malloc:16
    {" (", parse_file_in_parentheses},  // py-spy: func (file.py:12)
    {" -", parse_file_beside_dash},     // rbspy, Pyroscope: name - file.rb:12, file.rs:12 - name
    {":", parse_file_before_colon},     // Tachyon: file.py:Class.func:381
    {" ", parse_file_after_space},      // V8: fib /app/j.js:1:13
    {".0", parse_embedded_position},    // f(A.java:12), f:a.c:12, f@a.js:1:13, a.py:12(f)
    {"@0", drop_bytecode_index},        // jfrconv --bci: Class.method@42
    {":", parse_line_after_name},       // jfrconv --lines: Class.method:42
});

}  // namespace

void parse_source_position(RuleContext& context) { apply_rules(kPositionRules, context); }

bool is_script_path(std::string_view path) {
  return ends_with_any(path, {".js", ".mjs", ".cjs", ".ts"}) || path.starts_with("node:");
}

std::optional<std::string_view> strip_line_suffix(std::string_view text) {
  if (take_number_suffix(text, ":").empty()) return std::nullopt;
  return text;
}

}  // namespace flamediff

#include <cctype>

#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

constexpr std::array<std::string_view, 4> kPoolKeywords{"thread", "worker", "pool", "exec"};

bool is_equal_ignoring_case(char c, char lowercase) {
  return std::tolower(static_cast<unsigned char>(c)) == lowercase;
}

RuleResult set_thread_name(RuleContext& context, std::string_view name) {
  context.frame.role = Role::kThread;
  context.frame.name = name;
  return RuleResult::kStop;
}

/// A lone `P1` or `T2` could be a function in any other format.
RuleResult parse_austin_id(RuleContext& context) {
  std::string_view rest = context.frame.text;
  const auto is_id_character = [](char c) { return is_hex_digit(c) || c == ':' || c == 'x'; };
  const bool is_id = context.dialect.is_austin && take_any_prefix(rest, {"P", "T"}) &&
                     !rest.empty() && all_bytes_match(rest, is_id_character);
  return is_id ? set_thread_name(context, "") : RuleResult::kContinue;
}

/// Operating system ids are nearly always this long, and the numbers in names rarely are.
bool take_long_id(std::string_view& text) {
  constexpr std::uint64_t kMinId = 1000;
  std::string_view rest = text;
  if (take_numeric_id(rest).value_or(0) < kMinId) return false;
  text = rest;
  return true;
}

RuleResult parse_bare_id(RuleContext& context) {
  constexpr std::size_t kMaxIdDigits = 7;  // Linux's limit is 4,194,304.
  std::string_view rest = context.frame.text;
  bool is_id = false;
  if (take_any_prefix(rest, {"tid:", "tid=", "tid ", "pid:", "pid=", "pid ", "goroutine ", ":"})) {
    is_id = take_numeric_id(rest).has_value();
  } else if (take_prefix(rest, "T")) {
    is_id = take_numeric_id(rest) && take_prefix(rest, ":") && take_numeric_id(rest);
  } else if (take_prefix(rest, "<0.")) {
    is_id = take_numeric_id(rest) && take_prefix(rest, ".0>");
  } else if (!rest.starts_with('0')) {
    is_id = take_long_id(rest) && context.frame.text.size() - rest.size() <= kMaxIdDigits &&
            (!take_prefix(rest, "/") || take_long_id(rest));
  }
  return is_id && rest.empty() ? set_thread_name(context, "") : RuleResult::kContinue;
}

/// A keyword, an id, and optionally a name.
RuleResult parse_labelled_id(RuleContext& context) {
  std::string_view rest = context.frame.text;
  if (!take_any_prefix(rest, {"thread", "Thread", "process", "Process"})) {
    return RuleResult::kContinue;
  }
  const std::string_view keyword =
      context.frame.text.substr(0, context.frame.text.size() - rest.size());
  bool has_id = false;
  if (take_prefix(rest, " (")) {
    has_id = take_numeric_id(rest) && take_prefix(rest, ")");
  } else if (take_prefix(rest, " ")) {
    has_id = take_numeric_id(rest).has_value();
  } else if (keyword == "Thread" && take_prefix(rest, "_")) {
    has_id = take_long_id(rest);
  }
  if (!has_id || !(rest.empty() || rest.starts_with(':') || rest.starts_with(' '))) {
    return RuleResult::kContinue;
  }
  if (rest.empty()) return set_thread_name(context, "");
  if (keyword == "process" && take_prefix(rest, ":")) {
    return set_thread_name(context, context.concatenate({"process ", rest}));
  }
  const bool has_colon = rest.starts_with(':');
  return set_thread_name(context, context.concatenate({keyword, has_colon ? "" : " ", trim(rest)}));
}

RuleResult parse_dotnet_root(RuleContext& context) {
  const std::string_view text = context.frame.text;
  if (text == "(Non-Activities)" || text == "Threads") return set_thread_name(context, text);
  if (!text.starts_with("Process")) return RuleResult::kContinue;
  std::string_view process = text.substr(0, text.find(" Args:"));
  std::string_view arguments = trim(text.substr(process.size()));
  const std::optional<std::string_view> id = take_parenthesized_suffix(process);
  if (!id || !is_digits(*id) || !process.contains(' ')) return RuleResult::kContinue;
  // Some versions repeat the id after the name.
  if (std::string_view name = process; take_parenthesized_suffix(name) == id) process = name;
  if (!take_prefix(arguments, "Args:") || arguments.empty())
    return set_thread_name(context, process);
  return set_thread_name(context, context.concatenate({process, " ", trim(arguments)}));
}

RuleResult parse_jvm_thread(RuleContext& context) {
  std::string_view rest = context.frame.text;
  if (!take_prefix(rest, "[") || !take_suffix(rest, "]") ||
      take_number_suffix(rest, "tid=").empty()) {
    return RuleResult::kContinue;
  }
  return set_thread_name(context, rest.empty() ? "" : context.concatenate({"[", trim(rest), "]"}));
}

/// Whether the number in `comm-42` is an id is for `match_roots` to decide.
RuleResult parse_perf_command(RuleContext& context) {
  std::string_view command = context.frame.text;
  const bool has_thread_id = !take_number_suffix(command, "/").empty();
  const bool has_ids =
      take_suffix(command, "-?") || (has_thread_id && !take_number_suffix(command, "-").empty());
  if (!has_ids || command.empty()) return RuleResult::kContinue;
  // perf names an unknown command after its id.
  const bool is_unknown = command.starts_with(':') && is_digits(command.substr(1));
  return set_thread_name(context, is_unknown ? "" : command);
}

constexpr auto kThreadRules = std::to_array<Rule>({
    {"0", parse_austin_id},     // Austin: P42, T7f5c8a
    {"0", parse_bare_id},       // Tachyon, Austin, perf, Erlang: tid:19, T0:43, :4120, <0.83.0>
    {"0", parse_labelled_id},   // py-spy, .NET, macOS: process 42:"cmd", Thread (43), Thread_4120
    {"", parse_dotnet_root},    // dotnet-trace: Process64 shop (5270) Args:
    {"[=", parse_jvm_thread},   // async-profiler: [name tid=123]
    {"-", parse_perf_command},  // stackcollapse-perf: comm-42/43, comm-?
});

}  // namespace

RuleResult parse_thread_frame(RuleContext& context) {
  const bool is_identifier = !context.characters.contains_any(CharacterSet(" -:<[/="));
  if (is_identifier && !context.dialect.is_austin && !context.frame.text.starts_with("Thread") &&
      !is_digits(context.frame.text)) {
    return RuleResult::kContinue;
  }
  return apply_rules(kThreadRules, context);
}

bool has_pool_keyword(std::string_view name) {
  return std::ranges::any_of(kPoolKeywords, [&](std::string_view keyword) {
    return std::ranges::contains_subrange(name, keyword, is_equal_ignoring_case);
  });
}

bool is_thread_counter(const Token& number) {
  constexpr std::size_t kMinIdDigits = 5;
  const auto precedes_number = [&](std::string_view keyword) {
    return std::ranges::ends_with(number.prefix, keyword, is_equal_ignoring_case);
  };
  return number.text.size() >= kMinIdDigits ||
         ends_with_any(number.prefix, {"-", "#", "/", "/u", "_", " ", ":", "("}) ||
         std::ranges::any_of(kPoolKeywords, precedes_number);
}

void detect_pool_thread(RuleContext& context) {
  Frame& frame = context.frame;
  if (!context.characters.contains_all(CharacterSet("0")) || !frame.location.empty() ||
      frame.identity != Identity::kText) {
    return;
  }
  bool has_counter = frame.text.starts_with("kworker/");
  // `worker_3` and `worker3` are identifiers, and `worker-3.js` is a file.
  if (context.characters.contains_any(CharacterSet("-# ")) && !frame.text.contains("::")) {
    for_each_token<is_digit>(frame.text, [&](const Token& number) {
      has_counter |=
          ends_with_any(number.prefix, {"-", "#", " "}) && !number.suffix.starts_with('.');
    });
  }
  if (has_counter && has_pool_keyword(frame.text)) frame.role = Role::kThread;
}

}  // namespace flamediff

#include "flamediff/cli/run_request.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "flamediff/base/number.h"
#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

std::optional<std::uint32_t> parse_round_count(const Arguments& arguments, std::string_view name) {
  constexpr double kMaxRoundCount = 1000;
  const std::optional<double> count = arguments.get_number(name, 1, kMaxRoundCount);
  if (count && !is_integer(*count)) throw UsageError("--{} takes an integer, not {}", name, *count);
  return count.transform([](double value) { return static_cast<std::uint32_t>(value); });
}

SequentialDesign parse_sequential_design(const Arguments& arguments) {
  const SequentialDesign defaults;
  const std::optional<std::uint32_t> max_rounds = parse_round_count(arguments, "max-runs");
  const std::uint32_t min_rounds =
      parse_round_count(arguments, "min-runs")
          .value_or(std::min(defaults.min_rounds, max_rounds.value_or(defaults.max_rounds)));
  if (max_rounds && min_rounds > *max_rounds) {
    throw UsageError("--min-runs {} is greater than --max-runs {}", min_rounds, *max_rounds);
  }
  if (!arguments.has_option("fail-above")) return {min_rounds, min_rounds};
  return {min_rounds, max_rounds.value_or(std::max(defaults.max_rounds, min_rounds))};
}

Seconds parse_timeout(const std::string& value) {
  std::string_view text = value;
  const double unit_seconds = take_suffix(text, "h") ? 3600 : take_suffix(text, "m") ? 60 : 1;
  if (unit_seconds == 1) take_suffix(text, "s");
  const std::optional<double> count = parse_number(text);
  if (!count || *count <= 0) {
    throw UsageError("--timeout takes a duration such as 90s, 10m or 1h, not '{}'", value);
  }
  return Seconds(*count * unit_seconds);
}

void parse_commands(const Arguments& arguments, const std::vector<std::string>& command_words,
                    SessionOptions& session) {
  if (const std::optional<std::string> word = arguments.get_value(Arguments::kFile)) {
    throw UsageError("unexpected argument '{}'; put -- before the benchmark command", *word);
  }
  const std::optional<std::string> before = arguments.get_value("before");
  const std::optional<std::string> after = arguments.get_value("after");
  if (before && after && command_words.empty()) {
    session.before_command = parse_command_line(*before);
    session.after_command = parse_command_line(*after);
  } else if (!before && !after && !command_words.empty() && session.base_revision) {
    session.before_command = session.after_command = make_command_line(command_words);
  } else {
    throw UsageError(
        "give either --base REF -- COMMAND, or --before COMMAND --after COMMAND; see flamediff run "
        "--help");
  }
  if (session.before_command.program_names.empty() || session.after_command.program_names.empty()) {
    throw UsageError("the benchmark command is empty");
  }
  session.build_command = arguments.get_value("build").transform(parse_command_line);
}

const Profiler& select_profiler(const Arguments& arguments, const SessionOptions& session) {
  const auto names =
      get_profilers() | std::views::transform(&Profiler::name) | std::ranges::to<std::vector>();
  if (const std::optional<std::size_t> index = arguments.get_choice("profiler", names)) {
    return get_profilers()[*index];
  }
  const Profiler& before = select_default_profiler(session.before_command);
  const Profiler& after = select_default_profiler(session.after_command);
  if (&before != &after) {
    throw UsageError("--before implies the profiler {} and --after implies {}; set --profiler",
                     before.name, after.name);
  }
  return before;
}

}  // namespace

std::span<const OptionSpec> get_run_option_specs() {
  static constexpr auto kSpecs = std::to_array<OptionSpec>({
      {"", "base", "REF", "before: the merge base of REF and the head"},
      {"", "head", "REF", "after: REF instead of the working tree"},
      {"", "before", "COMMAND", "the benchmark command before"},
      {"", "after", "COMMAND", "the benchmark command after"},
      {"", "build", "COMMAND", "run once in each checkout, without the profiler"},
      {"", "profiler", "NAME", "perf, callgrind, node, py-spy, go, jfr or custom"},
      {"", "min-runs", "N", "rounds before the gate may decide (3)"},
      {"", "max-runs", "N", "rounds after which it stays undecided (20)"},
      {"", "timeout", "DURATION", "stop and report the finished rounds: 90s, 10m, 1h"},
      {"", "keep-profiles", "DIR", "keep the recordings in DIR"},
  });
  return kSpecs;
}

RunRequest make_run_request(const Arguments& arguments,
                            const std::vector<std::string>& command_words) {
  RunRequest request{.design = parse_sequential_design(arguments),
                     .timeout = arguments.get_value("timeout").transform(parse_timeout),
                     .diff = parse_diff_options(arguments)};
  if (request.diff.read.columns == Columns::kTwo) {
    throw UsageError("--columns 2 is for a single file that holds both sides");
  }
  request.diff.read.columns = Columns::kOne;
  SessionOptions& session = request.session;
  session.base_revision = arguments.get_value("base");
  session.head_revision = arguments.get_value("head");
  if (session.head_revision && !session.base_revision) throw UsageError("--head needs --base");
  session.profile_directory = arguments.get_value("keep-profiles");
  if (session.profile_directory == "") throw UsageError("--keep-profiles takes a directory");
  parse_commands(arguments, command_words, session);
  session.profiler = &select_profiler(arguments, session);
  return request;
}

}  // namespace flamediff

#include <array>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/cli/option_groups.h"

namespace flamediff {

namespace {

constexpr double kMaxSampleWeight = 1e100;

/// Whether `second` was given, and later than `first`.
bool is_given_last(const Arguments& arguments, std::string_view first, std::string_view second) {
  bool is_second = false;
  for (const Arguments::Entry& entry : arguments.get_entries()) {
    if (entry.name == first || entry.name == second) is_second = entry.name == second;
  }
  return is_second;
}

std::optional<double> parse_percent_option(const Arguments& arguments, std::string_view name) {
  const std::optional<std::string> given = arguments.get_value(name);
  if (!given) return std::nullopt;
  std::string_view text = *given;
  take_suffix(text, "%");
  const std::optional<double> value = parse_number(text);
  if (!value || *value < 0)
    throw UsageError("--{} takes a percentage such as 5, not '{}'", name, *given);
  return value;
}

}  // namespace

std::pair<std::string, std::string> split_assignment(std::string_view option, std::string_view form,
                                                     const std::string& text) {
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '=' && at > 0) return {text.substr(0, at), text.substr(at + 1)};
  }
  throw UsageError("{} takes {}, not '{}'", option, form, text);
}

std::span<const OptionSpec> get_compare_option_specs() {
  static constexpr auto kSpecs = std::to_array<OptionSpec>({
      {"", "fail-above", "PCT", "exit 1 if the run is over PCT percent slower, 2 if unsure"},
      {"n", "normalize", "", "runs differ in length: compare shares"},
      {"", "include-idle", "", "count idle time as work"},
      {"", "exact", "", "counts are not sampled: every difference is real"},
      {"", "sample-weight", "N", "one sample counts N"},
      {"", "focus", "RE", "keep only stacks through a matching frame"},
      {"", "ignore", "RE", "drop stacks through a matching frame"},
      {"k", "keep-all", "", "show stacks that only one side has (default)"},
      {"", "common", "", "show only stacks that both sides have"},
      {"p", "propagate", "", "colour by the change in and under a frame (default)"},
      {"", "self", "", "colour by the change in a frame's own body"},
      {"z", "elide", "", "hide subtrees in which nothing changed"},
      {"Z", "threshold", "PCT", "as -z, and hide changes under PCT percent (0.01)"},
      {"", "countname", "TEXT", "what to call the counts"},
      {"", "source-url", "URL", "link locations to URL, with {file} and {line} in it"},
      {"", "report-url", "URL", "link to the published graph from text and Markdown"},
      {"", "top", "N", "rows in a report's tables (20)"},
      {"", "category", "NAME=RE", "file matching functions under NAME in reports"},
  });
  return kSpecs;
}

CompareOptions parse_compare_options(const Arguments& arguments) {
  constexpr std::size_t kMaxCountNameColumns = 60;
  CompareOptions options;
  options.raw_names = arguments.has_option("raw-names");
  options.includes_idle = arguments.has_option("include-idle");
  options.prefers_counts = arguments.has_option("metric");
  options.normalize = arguments.has_option("normalize");
  for (const std::string& text : arguments.get_values("focus"))
    options.filters.focus.emplace_back(text, "--focus");
  for (const std::string& text : arguments.get_values("ignore"))
    options.filters.ignore.emplace_back(text, "--ignore");
  options.sample_weight =
      arguments.get_number("sample-weight", 1 / kMaxSampleWeight, kMaxSampleWeight);
  if (arguments.has_option("exact")) {
    if (options.sample_weight)
      throw UsageError("--exact and --sample-weight contradict each other");
    options.sample_weight = 0;
  }
  if (const std::optional<double> limit = parse_percent_option(arguments, "fail-above"))
    options.gate = {.limit_percent = *limit};
  if (const std::optional<std::string> name = arguments.get_value("countname")) {
    options.count_name = format_single_line(*name, kMaxCountNameColumns);
  }
  return options;
}

ViewOptions parse_view_options(const Arguments& arguments) {
  constexpr double kDefaultElidePercent = 0.01;
  ViewOptions options;
  if (const std::optional<std::string> url = arguments.get_value("source-url"))
    options.source_url = SourceUrl(*url);
  options.common_only = is_given_last(arguments, "keep-all", "common");
  options.self_only = is_given_last(arguments, "propagate", "self");
  options.elide_percent = parse_percent_option(arguments, "threshold");
  if (!options.elide_percent && arguments.has_option("elide"))
    options.elide_percent = kDefaultElidePercent;
  return options;
}

ReportOptions parse_report_options(const Arguments& arguments) {
  constexpr std::size_t kMaxCategoryColumns = 60;
  ReportOptions options;
  options.title = arguments.get_value("title").value_or("");
  options.subtitle = arguments.get_value("subtitle").value_or("");
  if (const std::optional<double> top = arguments.get_number("top", 1, 1e9)) {
    if (!is_integer(*top)) throw UsageError("--top takes a whole number");
    options.top = static_cast<std::size_t>(*top);
    options.is_top_given = true;
  }
  if (const std::optional<std::string> url = arguments.get_value("report-url"))
    options.report_url = sanitize_http_url(*url, "--report-url");
  for (const std::string& rule : arguments.get_values("category")) {
    const auto [name, expression] = split_assignment("--category", "NAME=RE", rule);
    options.categories.push_back(
        {format_single_line(name, kMaxCategoryColumns), Pattern(expression, "--category")});
  }
  return options;
}

}  // namespace flamediff

#include "flamediff/command/arguments.h"

#define CXXOPTS_NO_REGEX
#define CXXOPTS_VECTOR_DELIMITER '\0'  // NOLINT(*-macro-usage): file names may contain commas.
#include <cxxopts.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "flamediff/base/number.h"
#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

/// Without its regex parser, which is slow to start, cxxopts rejects a short option whose attached
/// value is not alphanumeric, such as `-Z0.5`. It gets a placeholder for that part of the word.
class SuffixPlaceholders {
 public:
  std::string replace_suffix(const std::string& word) {
    std::string_view suffix = word;
    const auto is_alphanumeric = [](char c) { return is_letter(c) || is_digit(c); };
    if (!take_prefix(suffix, "-") || take_leading(suffix, is_alphanumeric).empty() ||
        suffix.empty())
      return word;
    suffixes_.emplace_back(suffix);
    return fmt::format("{}{}{}", word.substr(0, word.size() - suffix.size()), kMarker,
                       suffixes_.size() - 1);
  }

  [[nodiscard]] std::string restore_suffix(const std::string& value) const {
    std::string_view prefix = value;
    const std::size_t index = parse_digits(take_trailing(prefix, is_digit));
    if (!take_suffix(prefix, kMarker) || index >= suffixes_.size()) return value;
    return std::string(prefix) + suffixes_[index];
  }

 private:
  static constexpr std::string_view kMarker = "0FlamediffPlaceholder";

  std::vector<std::string> suffixes_;
};

/// cxxopts gives the option's name only inside its message.
UsageError make_unknown_option_error(std::span<const OptionSpec> specs, std::string_view message) {
  constexpr std::size_t kSuggestionPrefixSize = 4;
  const std::size_t start = message.find(cxxopts::LQUOTE) + cxxopts::LQUOTE.size();
  std::string_view name = message.substr(start, message.rfind(cxxopts::RQUOTE) - start);
  name = take_until(name, '=');
  const std::string_view dashes = name.starts_with('-') ? "" : name.size() == 1 ? "-" : "--";
  const auto similar = std::ranges::find_if(specs, [&](const OptionSpec& spec) {
    return name.size() + 1 >= kSuggestionPrefixSize &&
           spec.name.starts_with(name.substr(0, kSuggestionPrefixSize));
  });
  return UsageError(
      "unknown option {}{}{}", dashes, name,
      similar == specs.end() ? "" : fmt::format("; did you mean --{}?", similar->name));
}

}  // namespace

Arguments::Arguments(std::span<const OptionSpec> specs, const std::vector<std::string>& words) {
  cxxopts::Options parser("flamediff");
  for (const OptionSpec& spec : specs) {
    const auto value = cxxopts::value<std::string>();
    parser.add_option("", std::string(spec.letter), {std::string(spec.name)}, "",
                      spec.value.empty() ? value->implicit_value("") : value, "");
  }
  parser.add_option("", "", {std::string(kFile)}, "", cxxopts::value<std::vector<std::string>>(),
                    "");
  parser.parse_positional(std::string(kFile));

  SuffixPlaceholders placeholders;
  std::vector<std::string> escaped_words{"flamediff"};
  for (const std::string& word : words) escaped_words.push_back(placeholders.replace_suffix(word));
  const auto argv =
      escaped_words | std::views::transform(&std::string::c_str) | std::ranges::to<std::vector>();
  try {
    const cxxopts::ParseResult parsed = parser.parse(static_cast<int>(argv.size()), argv.data());
    for (const cxxopts::KeyValue& entry : parsed.arguments())
      entries_.push_back({entry.key(), placeholders.restore_suffix(entry.value())});
  } catch (const cxxopts::exceptions::missing_argument&) {
    throw UsageError("{} needs a value", words.back());
  } catch (const cxxopts::exceptions::parsing& error) {
    throw make_unknown_option_error(specs, error.what());
  }
  for (const Entry& entry : entries_) {
    const auto spec = std::ranges::find(specs, entry.name, &OptionSpec::name);
    if (spec != specs.end() && spec->value.empty() && !entry.value.empty())
      throw UsageError("--{} takes no value", entry.name);
  }
}

std::optional<std::string> Arguments::get_value(std::string_view name) const {
  const std::vector<std::string> values = get_values(name);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::vector<std::string> Arguments::get_values(std::string_view name) const {
  std::vector<std::string> values;
  for (const Entry& entry : entries_) {
    if (entry.name == name) values.push_back(entry.value);
  }
  return values;
}

std::optional<double> Arguments::get_number(std::string_view name, double minimum,
                                            double maximum) const {
  const std::optional<std::string> value_text = get_value(name);
  if (!value_text) return std::nullopt;
  std::string_view text = *value_text;
  take_prefix(text, "+");
  const std::optional<double> value = parse_number(text);
  if (!value || *value < minimum || *value > maximum) {
    throw UsageError("--{} takes a number from {} to {}, not '{}'", name,
                     format_plain_number(minimum), format_plain_number(maximum), *value_text);
  }
  return value;
}

std::optional<std::size_t> Arguments::get_choice(std::string_view name,
                                                 std::span<const std::string_view> names) const {
  const std::optional<std::string> value_text = get_value(name);
  if (!value_text) return std::nullopt;
  const auto found = std::ranges::find(names, *value_text);
  if (found == names.end())
    throw UsageError("--{} takes one of {}, not '{}'", name, fmt::join(names, ", "), *value_text);
  return static_cast<std::size_t>(found - names.begin());
}

std::string describe_options(std::span<const OptionSpec> specs) {
  std::string text;
  for (const OptionSpec& spec : specs) {
    const std::string letter = spec.letter.empty() ? "" : fmt::format("-{}, ", spec.letter);
    text += fmt::format("  {:<23}  {}\n", fmt::format("{}--{} {}", letter, spec.name, spec.value),
                        spec.help);
  }
  return text;
}

}  // namespace flamediff

#include "flamediff/compat/getopt_long.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/io/output_files.h"

namespace flamediff {
namespace {

const OptionSpec& find_by_prefix(std::span<const OptionSpec> specs, std::string_view given_name) {
  std::string prefix(given_name);
  for (char& c : prefix) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::vector<std::string_view> names;
  for (const OptionSpec& spec : specs) {
    if (spec.name == prefix) return spec;
    // flamegraph.pl has no --columns, so `--c` to `--col` must not match it.
    const bool is_excluded = spec.name == "columns" && prefix.size() < 4;
    if (spec.name.starts_with(prefix) && !is_excluded) names.push_back(spec.name);
  }
  if (names.empty() || prefix.empty()) throw UsageError("Unknown option: {}", prefix);
  std::ranges::sort(names);
  if (names.size() > 1)
    throw UsageError("Option {} is ambiguous ({})", prefix, fmt::join(names, ", "));
  return *std::ranges::find(specs, names[0], &OptionSpec::name);
}

void check_number(const OptionSpec& spec, const std::string& value) {
  std::string_view text = value;
  if (!take_prefix(text, "+")) take_prefix(text, "-");
  if (spec.value == "INT" && !is_digits(text)) {
    throw UsageError("Value \"{}\" invalid for option {} (number expected)", value, spec.name);
  }
  if (spec.value == "REAL" && !parse_number(text)) {
    throw UsageError("Value \"{}\" invalid for option {} (real number expected)", value, spec.name);
  }
}

}  // namespace

Arguments parse_getopt_long(std::span<const OptionSpec> specs,
                            const std::vector<std::string>& words) {
  std::vector<std::string> options;
  std::vector<std::string> files{"--"};
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      files.insert(files.end(), word + 1, words.end());
      break;
    }
    std::string_view rest = *word;
    if (rest == "-" ||
        !(take_prefix(rest, "--") || take_prefix(rest, "-") || take_prefix(rest, "+"))) {
      files.push_back(*word);
      continue;
    }
    const bool has_equals = rest.contains('=');
    const OptionSpec& spec = find_by_prefix(specs, take_until(rest, '='));
    options.push_back(fmt::format("--{}", spec.name));
    if (spec.value.empty()) {
      if (has_equals) throw UsageError("Option {} does not take an argument", spec.name);
      continue;
    }
    if (has_equals ? rest.empty() : ++word == words.end())
      throw UsageError("Option {} requires an argument", spec.name);
    check_number(spec, options.emplace_back(has_equals ? rest : *word));
  }
  options.insert(options.end(), files.begin(), files.end());
  return {specs, options};
}

void print_perl_message(std::string_view message) {
  write_to_stderr(make_printable(message) + "\n");
}

}  // namespace flamediff

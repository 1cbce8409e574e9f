#include <array>

#include "flamediff/cli/option_groups.h"

namespace flamediff {

std::span<const OptionSpec> get_name_option_specs() {
  static constexpr auto kSpecs = std::to_array<OptionSpec>({
      {"", "rename", "RE=TEXT", "rewrite names, to match a renamed function"},
      {"s", "strip-hex", "", "mask every 0x... in names"},
      {"", "raw-names", "", "match frames by their exact text"},
  });
  return kSpecs;
}

NameOptions parse_name_options(const Arguments& arguments) {
  NameOptions names;
  names.raw = arguments.has_option("raw-names");
  names.strip_hex = arguments.has_option("strip-hex");
  for (const std::string& rule : arguments.get_values("rename")) {
    const auto [expression, replacement] = split_assignment("--rename", "RE=TEXT", rule);
    names.renames.push_back({Pattern(expression, "--rename"), replacement});
    names.renames.back().pattern.check_replacement(replacement, "--rename");
  }
  return names;
}

}  // namespace flamediff

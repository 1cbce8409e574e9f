#include <array>

#include "flamediff/cli/option_groups.h"
#include "flamediff/command/inputs.h"
#include "flamediff/formats/registry.h"

namespace flamediff {

std::span<const OptionSpec> get_read_option_specs() {
  static constexpr auto kSpecs = std::to_array<OptionSpec>({
      {"", "input-format", "NAME", "the inputs' format, instead of detecting it"},
      {"", "metric", "NAME", "which event or sample type to read"},
      {"", "columns", "1|2", "counts on each line of a lone folded file"},
  });
  return kSpecs;
}

ReadOptions parse_read_options(const Arguments& arguments) {
  ReadOptions options;
  if (const std::optional<std::string> name = arguments.get_value("input-format")) {
    options.input_format = get_input_format(*name).name;
  }
  options.metric = arguments.get_value("metric").value_or("");
  options.columns = parse_columns_option(arguments);
  return options;
}

}  // namespace flamediff

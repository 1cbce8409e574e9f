#include <array>

#include "flamediff/cli/option_groups.h"
#include "flamediff/command/inputs.h"

namespace flamediff {

std::span<const OptionSpec> get_picture_option_specs() {
  static constexpr auto kSpecs = std::to_array<OptionSpec>({
      {"", "reverse", "", "merge stacks from the leaf"},
      {"", "expand-chains", "", "give every frame its own row"},
      {"", "root", "top|bottom", "where the root is drawn (top)"},
      {"", "size-by", "SIDE", "width by both (default), before or after"},
      {"", "width", "PX", "the picture's width (1200)"},
      {"", "minwidth", "PX|PCT%", "draw every frame this wide, and no others"},
      {"", "title", "TEXT", "a heading"},
      {"", "subtitle", "TEXT", "a second heading"},
  });
  return kSpecs;
}

PictureOptions parse_picture_options(const Arguments& arguments) {
  using Names = std::vector<std::string_view>;
  PictureOptions options;
  options.title = arguments.get_value("title").value_or("");
  options.subtitle = arguments.get_value("subtitle").value_or("");
  options.width = arguments.get_number("width", 100, 1e6).value_or(options.width);
  options.min_width = parse_min_width_option(arguments);
  options.root_on_top = arguments.get_choice("root", Names{"top", "bottom"}).value_or(0) == 0;
  options.leaf_first = arguments.has_option("reverse");
  options.collapses_chains = !arguments.has_option("expand-chains");
  options.size_by = static_cast<SizeBy>(
      arguments.get_choice("size-by", Names{"both", "before", "after"}).value_or(0));
  return options;
}

}  // namespace flamediff

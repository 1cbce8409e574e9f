#pragma once

#include <string>

#include "flamediff/command/arguments.h"
#include "flamediff/command/inputs.h"
#include "flamediff/compat/name_attributes.h"
#include "flamediff/compat/palette.h"

namespace flamediff {

/// The settings of flamegraph.pl.
struct ClassicOptions {
  static constexpr double kMargin = 10;

  std::string title;
  std::string subtitle;
  std::string notes;
  std::string encoding;
  std::string font_type = "Verdana";
  std::string count_name = "samples";
  std::string name_type = "Function:";
  double width = 1200;
  double row_height = 16;
  double font_size = 12;
  double font_width = 0.59;
  MinWidth min_width;
  double total = 0;
  double factor = 1;
  bool reverse_stacks = false;
  bool inverted = false;
  bool is_chart = false;
  bool negate = false;
  Palette palette{"hot", Variation::kBySum};
  Gradient background;
  NameAttributeMap name_attributes;

  [[nodiscard]] double get_inner_width() const { return width - 2 * kMargin; }
  [[nodiscard]] double get_char_width() const { return font_size * font_width; }
};

[[nodiscard]] std::span<const OptionSpec> get_flamegraph_option_specs();

/// All but `name_attributes`, which come from a file. Throws an Error for an invalid value.
[[nodiscard]] ClassicOptions make_classic_options(const Arguments& arguments);

}  // namespace flamediff

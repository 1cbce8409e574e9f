#include "flamediff/svg/theme.h"

#include <fmt/format.h>

#include <vector>

namespace flamediff::theme {
namespace {

constexpr auto kViewerColors = std::to_array<Color>({
    {"surface", "#f3f4f6", "#22252c"},
    {"border", "#b8bdc7", "#585e6b"},
    {"focus", "#7433cc", "#cfabff"},
    {"match", "#7433cc", "#cfabff"},
    {"match-text", "#ffffff", "#16181d"},
});

}  // namespace

std::size_t compute_warm_index(std::string_view name) {
  std::size_t sum = 0;
  for (const char c : name) sum += static_cast<unsigned char>(c);
  return sum % kWarmColors.size();
}

std::string build_style_sheet() {
  std::vector colors{kBackground,   kText,         kMutedText,   kDivider, kIncrease,  kDecrease,
                     kIncreaseText, kDecreaseText, kWarningText, kShift,   kShiftText, kChain};
  colors.append_range(kTints);
  colors.append_range(kWarmColors);
  std::string dark_rules;
  for (const Color& color : {kIncreaseText, kDecreaseText})
    dark_rules += fmt::format(".flamediff [stroke=\"{}\"]{{stroke:{}}}", color.light, color.dark);
  for (const Color& color : colors)
    dark_rules += fmt::format(".flamediff [fill=\"{}\"]{{fill:{}}}", color.light, color.dark);

  colors.append_range(kViewerColors);
  const auto define_variables = [&](const char* Color::* variant) {
    std::string rule = ".flamediff,.flamediff-app,.flamediff-theme{";
    for (const Color& color : colors) rule += fmt::format("--{}:{};", color.name, color.*variant);
    return rule + "}\n";
  };
  return fmt::format("{}@media (prefers-color-scheme:dark){{{}{}}}\n",
                     define_variables(&Color::light), define_variables(&Color::dark), dark_rules);
}

}  // namespace flamediff::theme

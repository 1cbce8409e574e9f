#include "flamediff/compat/palette.h"

#include <fmt/format.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <random>
#include <vector>

#include "flamediff/base/error.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

using Text = std::string_view;
using Shades = std::array<double, 3>;

/// `base` plus `range` times one of the three shades.
struct Channel {
  int base;
  int range;
  std::size_t shade = 0;
};

struct Hue {
  Text name;
  Channel red, green, blue;
};

constexpr auto kHues = std::to_array<Hue>({
    {"hot", {205, 50, 2}, {0, 230}, {0, 55, 1}},
    {"mem", {0, 0}, {190, 50, 1}, {0, 210}},
    {"io", {80, 60}, {80, 60}, {190, 55, 1}},
    {"red", {200, 55}, {50, 80}, {50, 80}},
    {"green", {50, 60}, {200, 55}, {50, 60}},
    {"blue", {80, 60}, {80, 60}, {205, 50}},
    {"yellow", {175, 55}, {175, 55}, {50, 20}},
    {"purple", {190, 65}, {80, 60}, {190, 65}},
    {"aqua", {50, 60}, {165, 55}, {165, 55}},
    {"orange", {190, 65}, {90, 65}, {0, 0}},
});

Text select_java_hue(Text name) {
  if (name.ends_with("_[j]")) return "green";
  if (name.ends_with("_[i]")) return "aqua";
  Text path = name;
  take_prefix(path, "L");
  for (const Text package : {"java/", "javax/", "jdk/", "net/", "org/", "com/", "io/", "sun/"}) {
    if (path.starts_with(package)) return "green";
  }
  if (name.contains(":::")) return "green";
  if (name.contains("::")) return "yellow";
  return name.ends_with("_[k]") ? "orange" : "red";
}

Text select_js_hue(Text name) {
  if (name.ends_with("_[j]")) return name.contains('/') ? "green" : "aqua";
  if (name.contains("::")) return "yellow";
  if (name.find(".js", name.find('/')) != Text::npos) return "green";
  if (name.contains(':')) return "aqua";
  if (name == " ") return "green";
  return name.contains("_[k]") ? "orange" : "red";
}

Text select_perl_hue(Text name) {
  if (name.contains("::")) return "yellow";
  if (name.contains("Perl") || name.contains(".pl")) return "green";
  return name.ends_with("_[k]") ? "orange" : "red";
}

/// A palette that picks a hue by the frame's name.
struct HueSelector {
  Text name;
  Text (*select_hue)(Text);
};

constexpr auto kHueSelectors = std::to_array<HueSelector>({
    {"java", select_java_hue},
    {"js", select_js_hue},
    {"perl", select_perl_hue},
    {"wakeup", [](Text) { return Text("aqua"); }},
    {"chain", [](Text name) { return Text(name.contains("_[w]") ? "aqua" : "blue"); }},
});

/// The first value of drand48 when its seed is the sum of the code points.
double compute_sum_shade(const auto& name) {
  std::uint32_t sum = 0;
  for (const auto character : name) sum += static_cast<std::uint32_t>(character);
  const std::uint64_t state = (std::uint64_t{sum} << 16 | 0x330E) * 0x5DEECE66D + 11;
  return static_cast<double>(state & 0xFFFF'FFFF'FFFF) / 0x1p48;
}

/// Hashes the first three code points after any module name, with decreasing weights.
double compute_hash_shade(auto first, const auto& end) {
  if (const auto backtick = std::find(first == end ? end : first + 1, end, '`'); backtick != end)
    first = backtick + 1;
  double sum = 0;
  double max_sum = 1;
  double weight = 1;
  for (std::uint32_t index = 0; index < 3 && first != end; ++index, ++first) {
    sum += static_cast<double>(static_cast<std::uint32_t>(*first) % (10 + index)) / (9 + index) *
           weight;
    max_sum += weight;
    weight *= 0.7;
  }
  return 1 - sum / max_sum;
}

/// `name` is a sequence of code points.
Shades compute_shades(const auto& name, Variation variation) {
  const bool is_hash = variation == Variation::kByHash;
  const double shade =
      is_hash ? compute_hash_shade(name.rbegin(), name.rend()) : compute_sum_shade(name);
  return {is_hash ? compute_hash_shade(name.begin(), name.end()) : shade, shade, shade};
}

}  // namespace

Palette::Palette(std::string_view name, Variation variation)
    : name_(name),
      variation_(variation),
      random_seed_(variation == Variation::kRandom ? std::random_device()() : 1) {
  std::vector<Text> names;
  names.reserve(kHues.size() + kHueSelectors.size());
  for (const Hue& hue : kHues) names.push_back(hue.name);
  for (const HueSelector& selector : kHueSelectors) names.push_back(selector.name);
  if (!std::ranges::contains(names, name)) {
    throw Error("Unrecognized colors option \"{}\"; the palettes are {}", name,
                fmt::join(names, ", "));
  }
}

void append_color(std::string& out, Rgb color) {
  std::array<char, sizeof("rgb(255,255,255)")> text{"rgb"};
  char* end = &text[3];
  for (std::size_t index = 0; index < color.size(); ++index) {
    *end = index == 0 ? '(' : ',';
    end = std::to_chars(end + 1, end + 4, color[index]).ptr;
  }
  *end++ = ')';
  out.append(text.data(), static_cast<std::size_t>(end - text.data()));
}

Rgb Palette::compute_color(std::string_view name, std::size_t frame_index) const {
  Shades shades{};
  if (variation_ == Variation::kRandom) {
    // The multiplier spreads consecutive indices, which would give similar first values.
    std::minstd_rand generator((random_seed_ + frame_index) * 0x9E3779B97F4A7C15 >> 33);
    for (double& shade : shades) shade = std::uniform_real_distribution<>()(generator);
  } else if (all_bytes_match(name, [](char c) { return c >= 0; })) {
    shades = compute_shades(name, variation_);
  } else {
    shades = compute_shades(utf8::utf8to32(escape_invalid_utf8(name)), variation_);
  }
  const auto* const selector = std::ranges::find(kHueSelectors, name_, &HueSelector::name);
  const Hue& hue = *std::ranges::find(
      kHues, selector == kHueSelectors.end() ? Text(name_) : selector->select_hue(name),
      &Hue::name);
  const auto compute_level = [&](const Channel& channel) {
    return channel.base + static_cast<int>(channel.range * shades[channel.shade]);
  };
  return {compute_level(hue.red), compute_level(hue.green), compute_level(hue.blue)};
}

Rgb compute_change_color(double change, double max_change) {
  if (change == 0) return {255, 255, 255};
  const auto level =
      static_cast<int>(210 * std::max(0.0, max_change - std::abs(change)) / max_change);
  return change > 0 ? Rgb{255, level, level} : Rgb{level, level, 255};
}

Gradient get_background(std::string_view name, std::string_view palette) {
  if (name.empty()) {
    const auto is_any_of = [&](std::initializer_list<Text> names) {
      return std::ranges::contains(names, palette);
    };
    name = is_any_of({"hot", "java", "js", "perl"}) ? "yellow" : "grey";
    if (is_any_of({"io", "wakeup", "chain"})) name = "blue";
    if (palette == "mem") name = "green";
  }
  if (name == "yellow") return {"#eeeeee", "#eeeeb0"};
  if (name == "blue") return {"#eeeeee", "#e0e0ff"};
  if (name == "green") return {"#eef2ee", "#e0ffe0"};
  if (name == "grey" || name == "gray") return {"#f8f8f8", "#e8e8e8"};
  if (name.size() == 7 && name.starts_with('#')) return {std::string(name), std::string(name)};
  throw Error("Unrecognized bgcolor option \"{}\"", name);
}

PaletteMap parse_palette_map(std::string_view text) {
  PaletteMap map;
  while (!text.empty()) {
    const Text line = take_until(text, '\n');
    const std::size_t arrow = line.rfind("->");  // Only the name may contain `->`.
    if (arrow != Text::npos) map[std::string(line.substr(0, arrow))] = trim(line.substr(arrow + 2));
  }
  return map;
}

std::string format_palette_map(const PaletteMap& map) {
  std::string text;
  for (const auto& [name, color] : std::map<Text, Text>(map.begin(), map.end()))
    text += fmt::format("{}->{}\n", name, color);
  return text;
}

}  // namespace flamediff

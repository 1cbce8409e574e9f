#include "flamediff/svg/labels.h"

#include <fmt/format.h>

#include <algorithm>

#include "flamediff/base/text.h"
#include "flamediff/view/number_format.h"
#include "flamediff/view/short_name.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

constexpr std::string_view kRootName = "all";

std::vector<std::string> list_box_names(const Scene& scene, BoxId id) {
  if (id == 0) return {std::string(kRootName)};
  return list_short_names(get_display_name(scene.view.frame(scene.layout.boxes[id].frame)));
}

std::vector<std::string> list_chain_names(const Scene& scene, std::span<const BoxId> chain) {
  const std::vector<std::string> first = list_box_names(scene, chain.front());
  const std::vector<std::string> last = list_box_names(scene, chain.back());
  const std::string count = fmt::format("⋯ {}", chain.size());
  return {fmt::format("{} frames: {} … {}", count, first.front(), last.front()),
          fmt::format("{} frames: {} … {}", count, first.back(), last.back()),
          fmt::format("{} … {}", count, last.back()),
          count + " frames",
          count,
          "⋯"};
}

std::string format_recursion_count(const Layout& layout, std::span<const BoxId> chain) {
  if (chain.size() == 1) return {};
  const auto count = std::ranges::count(chain, layout.boxes[chain.front()].frame,
                                        [&](BoxId id) { return layout.boxes[id].frame; });
  return fmt::format(" ×{}{}", count, layout.boxes[chain.back()].has_omitted_recursion ? "+" : "");
}

/// The first and last names of a long chain, or all of a short one.
std::string format_chain_names(const Scene& scene, std::span<const BoxId> chain) {
  constexpr std::size_t kNamesAtEachEnd = 8;
  constexpr std::size_t kMaxNameColumns = 80;
  std::string text = fmt::format("{} frames: ", chain.size());
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i > 0) text += " › ";
    if (i == kNamesAtEachEnd && chain.size() > 2 * kNamesAtEachEnd) {
      text += "… › ";
      i = chain.size() - kNamesAtEachEnd;
    }
    text += format_single_line(scene.view.frame(scene.layout.boxes[chain[i]].frame).name,
                               kMaxNameColumns);
  }
  return text;
}

}  // namespace

bool is_one_function(const Layout& layout, std::span<const BoxId> chain) {
  const auto is_other = [&](BoxId id) {
    return layout.boxes[id].frame != layout.boxes[chain.front()].frame;
  };
  const auto are_both_other = [&](BoxId a, BoxId b) { return is_other(a) && is_other(b); };
  return !is_other(chain.back()) &&
         std::ranges::adjacent_find(chain, are_both_other) == chain.end();
}

bool is_in_cost_shift(const Scene& scene, FrameId function) {
  return std::ranges::binary_search(scene.captions.shift_functions, function);
}

Label build_label(const Scene& scene, std::span<const BoxId> chain) {
  const Box& head = scene.layout.boxes[chain.front()];
  const bool self_only = scene.view.options.self_only;
  const Shade& shade = head.get_shade(self_only);
  const bool is_mixed = !is_one_function(scene.layout, chain);
  Label label{is_mixed ? list_chain_names(scene, chain) : list_box_names(scene, chain.front())};
  // A much narrower band gets no arrow, or most frames of a large picture would have both.
  constexpr double kMinBandRatio = 0.25;
  if (shade.increase > kMinBandRatio * shade.decrease || shade.tint > 0) label.symbol += "▲";
  if (shade.decrease > kMinBandRatio * shade.increase || shade.tint < 0) label.symbol += "▼";
  if (label.symbol.empty() && is_in_cost_shift(scene, head.frame)) label.symbol = "↔";
  const std::string count = is_mixed ? "" : format_recursion_count(scene.layout, chain);
  label.brief_mark = label.symbol.empty() ? count : count + " " + label.symbol;
  label.full_mark =
      shade.tint == 0
          ? label.brief_mark
          : count + " " + format_view_change(scene.view, self_only ? head.self : head.total);
  return label;
}

std::size_t compute_label_columns(double width) {
  return static_cast<std::size_t>(
      std::max(0.0, (width - 2 * kLabelPadding) / kCharacterWidth + 1e-6));
}

std::string fit_label(const Label& label, std::size_t max_columns) {
  constexpr std::size_t kMinNameColumns = 3;
  for (const std::string& name : label.names) {
    if (count_columns(name) + count_columns(label.full_mark) <= max_columns)
      return name + label.full_mark;
  }
  const std::size_t mark_columns = count_columns(label.brief_mark);
  if (max_columns >= kMinNameColumns + mark_columns)
    return fit_name(label.names, max_columns - mark_columns) + label.brief_mark;
  return max_columns >= count_columns(label.symbol) ? label.symbol : "";
}

std::string format_tooltip(const Scene& scene, std::span<const BoxId> chain) {
  constexpr std::size_t kMaxNameBytes = 1000;  // A name is repeated for each of its frames.
  const ComparisonView& view = scene.view;
  const Box& box = scene.layout.boxes[chain.front()];
  std::string text;
  if (!is_one_function(scene.layout, chain)) {
    text = format_chain_names(scene, chain);
  } else {
    const std::string_view name = box.frame == kNoFrame ? kRootName : view.frame(box.frame).text;
    text = name.size() > kMaxNameBytes ? format_single_line(name, kMaxNameBytes) : name;
    text += format_recursion_count(scene.layout, chain);
  }
  const Unit& unit = view.get_unit();
  if (!view.stacks.has_two_sides()) {
    return fmt::format("{} ({}{}, {})", text, format_amount(box.total.after, unit),
                       get_unit_suffix(unit), format_share(box.total.after, view.total.after));
  }
  text.append(" (").append(format_view_pair(view, box.total)).append(get_unit_suffix(unit));
  if (box.total.delta() != 0) text.append(", ").append(format_delta(box.total.delta(), unit));
  text.append(", ").append(format_view_change(view, box.total));
  if (view.options.self_only && box.self.sum() > 0) {
    text += fmt::format("; self {}, {}", format_view_pair(view, box.self),
                        format_view_change(view, box.self));
  }
  return text += ')';
}

}  // namespace flamediff

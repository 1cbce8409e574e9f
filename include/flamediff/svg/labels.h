#pragma once

#include <span>
#include <string>
#include <vector>

#include "flamediff/svg/scene.h"

// The text of a frame. The viewer's labels.js builds and fits labels in the same way. Each `chain`
// is a result of `list_chain_boxes`.

namespace flamediff {

/// The parts of a label. Each mark follows the name, so that colour is not the only signal.
struct Label {
  std::vector<std::string> names;  ///< From the longest to the shortest.
  std::string full_mark;           ///< ` ×9 +355%`
  std::string brief_mark;          ///< ` ×9 ▲`
  std::string symbol;              ///< `▲`
};

/// Whether `chain` is labelled as one function: a single box, or recursion that is direct or
/// passes through one other frame at a time.
[[nodiscard]] bool is_one_function(const Layout& layout, std::span<const BoxId> chain);

[[nodiscard]] bool is_in_cost_shift(const Scene& scene, FrameId function);

[[nodiscard]] Label build_label(const Scene& scene, std::span<const BoxId> chain);

[[nodiscard]] std::size_t compute_label_columns(double width);

/// The longest name and mark of `label` that fit in `max_columns`.
[[nodiscard]] std::string fit_label(const Label& label, std::size_t max_columns);

/// The text of the frame's `title` element, unescaped.
[[nodiscard]] std::string format_tooltip(const Scene& scene, std::span<const BoxId> chain);

}  // namespace flamediff

#include <pugixml.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flamediff/base/number.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/xml/drawn_frames.h"

namespace flamediff {
namespace {

constexpr std::size_t kMaxSvgBytes = std::size_t{1} << 30;

/// Collects the elements that have both a `title` and a `rect`, and flamediff's data.
struct SvgElementCollector : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    const std::string_view name = node.name();
    if ((name == "g" || name == "a") && node.child("title") && node.child("rect")) {
      frame_elements.push_back(node);
    } else if (name == "script" &&
               std::string_view(node.attribute("type").value()) == "application/json") {
      embedded_data = node.child_value();
    }
    return true;
  }

  std::vector<pugi::xml_node> frame_elements;
  std::string_view embedded_data;
};

/// A frame's rectangle. `start` is in pixels until it is converted to the unit of `total`.
struct SvgRectangle {
  FrameId frame;
  double row_distance;  ///< From the root, in pixels.
  double start;
  double total;

  [[nodiscard]] double get_end() const { return start + total; }
};

/// Takes the `, 12.5%)` that ends a title, and returns the number's text.
std::string_view take_title_percentage(std::string_view& title) {
  const std::size_t position = title.rfind(", ");
  if (position == std::string_view::npos || !title.ends_with("%)")) return {};
  const std::string_view percentage = title.substr(position + 2, title.size() - position - 4);
  title = title.substr(0, position);
  return percentage;
}

bool is_count_character(char c) { return is_digit(c) || c == ',' || c == '.'; }

class FlameGraphParser {
 public:
  FlameGraphParser(const Input& input, ProfileBuilder& builder)
      : input_(input), builder_(builder) {}

  void parse_frames(std::span<const pugi::xml_node> elements) {
    const pugi::xml_node root = find_root(elements);
    parse_root(root);
    for (const pugi::xml_node element : elements) {
      if (element != root) rectangles_.push_back(parse_rectangle(element));
    }
    convert_positions();
    std::ranges::stable_sort(rectangles_, {}, [](const SvgRectangle& rectangle) {
      return std::pair(rectangle.row_distance, rectangle.start);
    });
    link_rows();
    // Titles round fractional counts to integers, and a narrow frame may have the wrong parent.
    add_drawn_frames(frames_, 0.5 + 4 * position_error_, builder_);
    builder_.get_profile().unit = parse_unit(trim(unit_suffix_));
    estimate_threshold();
    if (ambiguous_count_ > 0) {
      builder_.get_profile().warnings.push_back(fmt::format(
          "{}: some frames ({}) are narrower than the precision of their positions, so their "
          "callers are uncertain",
          input_.get_name(), ambiguous_count_));
    }
  }

 private:
  [[nodiscard]] Error make_error(pugi::xml_node element, std::string_view reason) const {
    return input_.make_offset_error(std::max(element.offset_debug(), std::ptrdiff_t{0}), reason);
  }

  /// Only the root's title has a percentage without decimals.
  [[nodiscard]] pugi::xml_node find_root(std::span<const pugi::xml_node> elements) const {
    for (const pugi::xml_node element : elements) {
      const std::string_view title = element.child_value("title");
      if (title.starts_with("all") && title.ends_with(", 100%)")) return element;
    }
    throw Error(
        "{}: this SVG is not a flame graph of flamegraph.pl, inferno or flamediff: no "
        "frame has the title 'all (N samples, 100%)'",
        input_.get_name());
  }

  /// The unit is free text, and the root's title is the only one that delimits it.
  void parse_root(pugi::xml_node root) {
    std::string_view title = root.child_value("title");
    take_title_percentage(title);
    take_until(title, '(');
    take_leading(title, is_count_character);
    unit_suffix_ = title;
    const pugi::xml_node rect = root.child("rect");
    root_y_ = rect.attribute("y").as_double();
    const double total = parse_title(root).second;
    // inferno's attributes have the exact counts, before --factor was applied.
    has_exact_positions_ = rect.attribute("fg:w").as_double() > 0;
    const double width = rect.attribute(has_exact_positions_ ? "fg:w" : "width").as_double();
    scale_ = total / width;
    if (!(scale_ > 0 && scale_ < 1e30)) throw make_error(root, "the root has no width or no count");
    origin_ = rect.attribute(has_exact_positions_ ? "fg:x" : "x").as_double();
    rectangles_.push_back({kNoFrame, 0, origin_, total});
  }

  /// Parses `NAME (1,208 samples, 99.34%)` from the right, since names contain parentheses.
  [[nodiscard]] std::pair<std::string_view, double> parse_title(pugi::xml_node element) const {
    const std::string_view title = element.child_value("title");
    std::string_view name = title;
    const std::string_view percentage = take_title_percentage(name);
    if (percentage.contains(';')) throw make_differential_graph_error(input_.get_name());
    if (!percentage.empty() && take_suffix(name, unit_suffix_)) {
      std::string digits(take_trailing(name, is_count_character));
      std::erase(digits, ',');
      const std::optional<double> count = parse_number(digits);
      if (count && *count < 1e30 && take_suffix(name, " (")) return {name, *count};
    }
    throw make_error(element, fmt::format("expected a title like 'NAME (12{}, 3.45%)', found '{}'",
                                          unit_suffix_, format_single_line(title, 80)));
  }

  SvgRectangle parse_rectangle(pugi::xml_node element) {
    const auto [name, count] = parse_title(element);
    const pugi::xml_node rect = element.child("rect");
    SvgRectangle rectangle{builder_.intern_frame(name),
                           std::abs(rect.attribute("y").as_double() - root_y_),
                           rect.attribute(has_exact_positions_ ? "fg:x" : "x").as_double(), count};
    if (has_exact_positions_) {
      rectangle.total = rect.attribute("fg:w").as_double() * scale_;
    } else {
      // The rectangle's x has one decimal. The label's has two, and is 3 pixels to the right.
      const double label_start = element.child("text").attribute("x").as_double() - 3;
      const bool has_label = std::abs(label_start - rectangle.start) < 0.06;
      if (has_label) rectangle.start = label_start;
      position_error_ = std::max(position_error_, (has_label ? 0.00501 : 0.0501) * scale_);
    }
    if (!(std::abs(rectangle.start) < 1e30 && rectangle.row_distance > 0 && rectangle.total >= 0 &&
          rectangle.total < 1e30)) {
      throw make_error(element, "a frame's position or width is invalid");
    }
    return rectangle;
  }

  /// Every position is a multiple of the counts' greatest common divisor, unless frames were
  /// omitted, so rounding to it removes a position error of less than half of that.
  void convert_positions() {
    std::uint64_t divisor = 0;
    for (const SvgRectangle& rectangle : rectangles_) {
      const bool is_whole = rectangle.total < kMaxExactInteger && is_integer(rectangle.total);
      divisor = std::gcd(divisor, is_whole ? static_cast<std::uint64_t>(rectangle.total) : 1);
    }
    count_divisor_ = static_cast<double>(divisor);
    bool is_exact = position_error_ < count_divisor_ / 2;
    for (SvgRectangle& rectangle : rectangles_) {
      rectangle.start = (rectangle.start - origin_) * scale_;
      const double rounded = std::round(rectangle.start / count_divisor_) * count_divisor_;
      const bool is_multiple = std::abs(rounded - rectangle.start) <= position_error_;
      if (is_multiple) rectangle.start = rounded;
      is_exact = is_exact && is_multiple;
    }
    if (is_exact) position_error_ = 0;
  }

  /// Assigns each rectangle, row by row, to one in the previous row.
  void link_rows() {
    frames_.push_back({kRoot, 0, rectangles_[0].total});
    remaining_totals_.push_back(rectangles_[0].total);
    std::size_t row_start = 1;
    // The candidate parents range from the first with capacity to the last that starts before the
    // child.
    std::size_t first = 0;
    std::size_t last = 0;
    for (std::size_t i = 1; i < rectangles_.size(); ++i) {
      const SvgRectangle& child = rectangles_[i];
      if (child.row_distance != rectangles_[row_start].row_distance) {
        first = last = std::exchange(row_start, i);
      }
      const double max_parent_start = child.start + 2 * position_error_ + 0.5;
      while (last + 1 < row_start && rectangles_[last + 1].start <= max_parent_start) ++last;
      while (first < last && (rectangles_[first].get_end() + 2 * position_error_ < child.start ||
                              (position_error_ > 0 && remaining_totals_[first] <= 0))) {
        ++first;
      }
      const std::size_t parent = choose_parent(child, first, last);
      has_sibling_gap_ |= i > row_start && frames_.back().parent_index == parent &&
                          child.start - rectangles_[i - 1].get_end() > 2 * position_error_ + 1;
      remaining_totals_[parent] -= child.total;
      remaining_totals_.push_back(child.total);
      frames_.push_back(
          {builder_.insert_node(frames_[parent].node, child.frame), parent, child.total});
    }
  }

  /// Returns the rectangle from `first` to `last` that `child` protrudes least from, preferring
  /// those whose total is not used up by other children. Only the ends of a long range are tried.
  std::size_t choose_parent(const SvgRectangle& child, std::size_t first, std::size_t last) {
    constexpr std::size_t kCandidatesPerEnd = 8;
    const double tolerance = 4 * position_error_ + 1;
    std::optional<std::size_t> best_index;
    std::pair<bool, double> best_penalty;
    std::size_t plausible_count = 0;
    for (std::size_t i = first; i <= last; ++i) {
      if (i == first + kCandidatesPerEnd) i = std::max(i, last - kCandidatesPerEnd);
      const SvgRectangle& parent = rectangles_[i];
      const double protrusion =
          std::max({parent.start - child.start, child.get_end() - parent.get_end(), 0.0});
      if (protrusion > tolerance) continue;
      const bool is_full = remaining_totals_[i] < child.total;
      if (!is_full && protrusion <= 2 * position_error_) ++plausible_count;
      const std::pair penalty(is_full && position_error_ > 0, protrusion);
      if (best_index && penalty >= best_penalty) continue;
      best_index = i;
      best_penalty = penalty;
    }
    if (!best_index) {
      throw Error("{}: the flame graph is inconsistent: no frame is the parent of '{}'",
                  input_.get_name(), builder_.get_profile().frames[child.frame].text);
    }
    if (plausible_count > 1 && child.total > 0) ++ambiguous_count_;
    return *best_index;
  }

  /// The file does not state its minimum width, but that is at most the smallest drawn total.
  /// Self cost is drawn left of the children, so a gap between siblings is an omitted frame.
  /// Without such evidence, the minimum is assumed to be at most py-spy's, the largest default.
  void estimate_threshold() {
    constexpr double kMaxDefaultWidthFraction = 0.001;
    const double smallest = std::ranges::min(rectangles_, {}, &SvgRectangle::total).total;
    const double max_default = kMaxDefaultWidthFraction * rectangles_[0].total;
    const double threshold = has_sibling_gap_ ? smallest : std::min(smallest, max_default);
    if (smallest > count_divisor_ && threshold > 1) set_drawing_threshold(threshold, builder_);
  }

  const Input& input_;
  ProfileBuilder& builder_;
  std::string_view unit_suffix_;  ///< With its leading space.
  double root_y_ = 0;
  double origin_ = 0;
  double scale_ = 1;  ///< Counts per pixel, or per unit of inferno's attributes.
  bool has_exact_positions_ = false;
  double position_error_ = 0;  ///< In counts.
  double count_divisor_ = 1;
  std::vector<SvgRectangle> rectangles_;  ///< The root is first.
  std::vector<DrawnFrame> frames_;        ///< Parallel to `rectangles_`, like the next.
  std::vector<double> remaining_totals_;
  std::size_t ambiguous_count_ = 0;
  bool has_sibling_gap_ = false;
};

}  // namespace

DetectionScore score_flame_graph_svg_header(const InputHeader& header) {
  std::string_view bytes = header.bytes;
  take_leading(bytes, [](char c) { return is_blank(c) || c == '\n'; });
  const bool is_svg = bytes.starts_with("<svg") || bytes.starts_with("<!DOCTYPE svg") ||
                      (bytes.starts_with("<?xml") && bytes.contains("<svg"));
  return is_svg ? DetectionScore::kMagicNumber : DetectionScore::kNone;
}

void parse_flame_graph_svg(Input& input, const ReadOptions& /*options*/, ProfileBuilder& builder) {
  const std::string_view bytes = input.peek(kMaxSvgBytes + 1);
  if (bytes.size() > kMaxSvgBytes) {
    throw Error("{}: the SVG is larger than {} GiB, the limit", input.get_name(),
                kMaxSvgBytes >> 30);
  }
  // pugixml neither loads the DTD nor expands entities that a document defines.
  pugi::xml_document document;
  if (const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
      !result) {
    throw input.make_offset_error(
        result.offset, fmt::format("the SVG is cut off or malformed: {}", result.description()));
  }
  SvgElementCollector collector;
  document.traverse(collector);
  if (collector.embedded_data.contains(R"("kind":"diff")")) {
    Input json = open_bytes(input.get_name() + " (embedded data)", collector.embedded_data);
    parse_embedded_graph_data(json, builder);
  } else {
    FlameGraphParser(input, builder).parse_frames(collector.frame_elements);
  }
}

}  // namespace flamediff

#include <fmt/format.h>

#include <algorithm>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/svg/document.h"
#include "flamediff/svg/scene.h"
#include "flamediff/view/short_name.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

struct TextStyle {
  double font_size;
  bool is_bold;
  theme::Color color;

  [[nodiscard]] double get_line_height() const { return font_size + 6; }

  /// An estimate for DejaVu Sans, the widest of the usual fonts, so that text never overflows.
  [[nodiscard]] double measure_text(std::string_view text) const {
    double ems = 0.65 * static_cast<double>(count_columns(text));
    for (const char c : text) {
      if (std::string_view(" !'(),-./:;I[]fijlrt|").contains(c)) ems -= 0.3;
      if (std::string_view("%+<=>@MWmw").contains(c)) ems += 0.35;
    }
    return ems * font_size * (is_bold ? 1.12 : 1);
  }
};

constexpr TextStyle kMutedStyle{12, false, theme::kMutedText};

TextStyle get_text_style(std::string_view role) {
  if (role == "headline") return {18, true, theme::kText};
  if (role == "warning") return {12, false, theme::kWarningText};
  if (role == "notes" || role == "inputs") return kMutedStyle;
  return {14, role == "title", role == "subtitle" ? theme::kMutedText : theme::kText};
}

/// Text that a line break does not split, unless it is longer than a line.
struct Word {
  std::string text;
  std::string url;
};

/// Each word keeps its trailing space, so that an element's text is still the sentence.
std::vector<Word> split_words(std::string_view text) {
  std::vector<Word> words;
  while (!text.empty()) {
    words.push_back({std::string(take_until(text, ' '))});
    if (!text.empty()) words.back().text += ' ';
  }
  return words;
}

/// Lays the header out from the top down.
class HeaderWriter {
 public:
  HeaderWriter(const Scene& scene, pugi::xml_node group)
      : group_(group), width_(scene.get_inner_width()) {}

  void add_paragraph(const char* role, const std::vector<Word>& words, const TextStyle& style) {
    if (words.empty()) return;
    y_ += style.get_line_height();
    pugi::xml_node line = add_text(kGutterWidth, style);
    pugi::xml_node paragraph = line;
    set_attribute(paragraph, "class", role);
    line_width_ = 0;
    for (const auto& [text, url] : words) {
      for (std::string_view rest = text; !rest.empty();) {
        const std::string_view part = take_fitting_prefix(rest, style);
        if (line_width_ > 0 && line_width_ + style.measure_text(part) > width_) {
          y_ += style.get_line_height();
          line = append_element(paragraph, "tspan",
                                {{"x", format_pixels(kGutterWidth)}, {"y", format_pixels(y_)}});
          line_width_ = 0;
        }
        pugi::xml_node parent =
            url.empty()
                ? line
                : append_element(
                      line, "a",
                      {{"href", url}, {"target", "_blank"}, {"fill", theme::kDecreaseText.light}});
        parent.append_child(pugi::node_pcdata).set_value(part.data(), part.size());
        line_width_ += style.measure_text(part);
      }
    }
  }

  /// Adds `text` at the right end of the last line if it fits there, or else on a new line.
  void add_aside(const char* role, const std::string& text, const TextStyle& style) {
    constexpr double kMinGap = 24;
    if (line_width_ + kMinGap + style.measure_text(text) > width_)
      return add_paragraph(role, split_words(text), style);
    const pugi::xml_node element = add_text(kGutterWidth + width_, style);
    set_attribute(element, "class", role);
    set_attribute(element, "text-anchor", "end");
    set_text(element, text);
  }

  /// As many findings as fit in two rows, and the count of the others.
  void add_findings(const std::vector<Finding>& findings) {
    constexpr std::size_t kMaxRowCount = 2;
    constexpr double kPitch = 30;
    constexpr double kPadding = 10;
    constexpr double kGap = 6;
    constexpr double kOverflowTextWidth = 70;
    if (findings.empty()) return;
    y_ += kPitch;
    double x = 0;
    std::size_t row = 0;
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const Finding& finding = findings[i];
      const double width =
          2 * kPadding + kCharacterWidth * static_cast<double>(count_columns(finding.label) + 3 +
                                                               count_columns(finding.figure));
      if (x > 0 && x + width + kOverflowTextWidth > width_) {
        if (++row == kMaxRowCount) {
          set_text(add_text(kGutterWidth + x, kMutedStyle),
                   fmt::format("{} more", findings.size() - i));
          break;
        }
        y_ += kPitch;
        x = 0;
      }
      draw_finding(finding, kGutterWidth + x, width, kPadding);
      x += width + kGap;
    }
    y_ += 2 * kGap;
  }

  void add_legend(const std::vector<LegendEntry>& entries) {
    constexpr double kSwatchIndent = 16;
    constexpr double kGap = 14;
    double x = width_;
    for (const auto& [color, text] : entries) {
      const double indent = color != nullptr ? kSwatchIndent : 0;
      const double width = indent + kMutedStyle.measure_text(text);
      if (x + width > width_) {
        x = 0;
        y_ += kMutedStyle.get_line_height();
      }
      if (color != nullptr) {
        const std::string path = fmt::format("M{} {}h10v-10h-10z", format_pixels(kGutterWidth + x),
                                             format_pixels(y_ + 1));
        append_element(group_, "path", {{"d", path}, {"fill", color->light}});
      }
      set_text(add_text(kGutterWidth + x + indent, kMutedStyle), text);
      x += width + kGap;
    }
  }

  void add_space(double height) { y_ += height; }
  [[nodiscard]] double get_height() const { return y_; }

 private:
  /// Removes and returns all of `text`, or as much of it as fits on a line.
  std::string_view take_fitting_prefix(std::string_view& text, const TextStyle& style) const {
    std::size_t size = 0;
    for (double width = 0; size < text.size();) {
      std::size_t end = size + 1;
      while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) ++end;
      width += style.measure_text(text.substr(size, end - size));
      if (width > width_ && size > 0) break;
      size = end;
    }
    return std::exchange(text, text.substr(size)).substr(0, size);
  }

  pugi::xml_node add_text(double x, const TextStyle& style) {
    const pugi::xml_node text = append_element(group_, "text",
                                               {{"x", format_pixels(x)},
                                                {"y", format_pixels(y_)},
                                                {"font-size", format_pixels(style.font_size)},
                                                {"fill", style.color.light}});
    if (style.is_bold) set_attribute(text, "font-weight", "600");
    return text;
  }

  void draw_finding(const Finding& finding, double x, double width, double padding) {
    struct Appearance {
      const char* symbol;
      theme::Color fill;
      theme::Color text;
    };
    const Appearance appearance = finding.verdict == Verdict::kNoise
                                      ? Appearance{"↔", theme::kShift, theme::kShiftText}
                                  : finding.verdict == Verdict::kRegression
                                      ? Appearance{"▲", theme::get_tint(1), theme::kIncreaseText}
                                      : Appearance{"▼", theme::get_tint(-1), theme::kDecreaseText};
    const pugi::xml_node chip =
        append_element(group_, "g", {{"class", "finding"}, {"font-family", kMonospaceFonts}});
    set_text(append_element(chip, "title", {}), finding.description);
    append_element(chip, "rect",
                   {{"x", format_pixels(x)},
                    {"y", format_pixels(y_ - 16)},
                    {"width", format_pixels(width)},
                    {"height", "24"},
                    {"rx", "12"},
                    {"fill", appearance.fill.light}});
    const pugi::xml_node text = append_element(chip, "text",
                                               {{"x", format_pixels(x + padding)},
                                                {"y", format_pixels(y_)},
                                                {"fill", appearance.text.light}});
    set_text(text, appearance.symbol);
    set_text(append_element(text, "tspan", {{"fill", theme::kText.light}}),
             " " + finding.label + " ");
    set_text(append_element(text, "tspan", {{"font-weight", "600"}}), finding.figure);
  }

  pugi::xml_node group_;
  double width_;
  double y_ = 8;  ///< The baseline of the last line.
  double line_width_ = 0;
};

/// The static counterpart of the viewer's function view: location, callers and hottest lines.
std::vector<Word> describe_function(const Scene& scene, const Finding& finding) {
  constexpr std::size_t kMaxItemCount = 3;
  constexpr std::size_t kMaxColumns = 48;
  const ComparisonView& view = scene.view;
  const Frame& frame = view.frame(finding.function);
  const SourceUrl& source_url = view.options.source_url;
  const ValuePair self = view.functions[finding.function].self.amounts;
  const Side side = self.after > 0 ? Side::kAfter : Side::kBefore;
  const auto lines = scene.source_lines.get_hottest_lines(finding.function, side, kMaxItemCount);

  std::vector<Word> words{{finding.label}};
  if (!frame.location.empty()) {
    words.push_back({" in "});
    words.push_back(
        {format_single_line(frame.location, 2 * kMaxColumns), source_url.format_url(frame, 0)});
  }
  const char* separator = " · Callers: ";
  for (const CallEdge& edge : list_main_callers(view, finding.function, kMaxItemCount)) {
    words.push_back({std::exchange(separator, ", ")});
    words.push_back(
        {fit_name(list_short_names(get_display_name(view.frame(edge.caller))), kMaxColumns) + " " +
         format_view_pair(view, edge.outermost_amounts)});
  }
  separator = side == Side::kAfter ? " · Lines after: " : " · Lines before: ";
  for (const SourceLine& line : lines) {
    words.push_back({std::exchange(separator, ", ")});
    // The URL is that of the source after the change, in which lines may have moved.
    words.push_back({std::to_string(line.line),
                     side == Side::kAfter ? source_url.format_url(frame, line.line) : ""});
    words.push_back({" (" + format_share(line.amount, self[side]) + ")"});
  }
  if (words.size() == 1) words.clear();
  return words;
}

std::string describe_width(const Scene& scene) {
  if (!scene.view.stacks.has_two_sides()) return "Width: share of the total";
  if (scene.options.size_by == SizeBy::kBoth) return "Width: before + after";
  return scene.options.size_by == SizeBy::kBefore ? "Width: before" : "Width: after";
}

}  // namespace

double draw_header(const Scene& scene, pugi::xml_node group) {
  const Captions& captions = scene.captions;
  HeaderWriter header(scene, group);
  const Paragraph* notes = nullptr;
  for (const Paragraph& paragraph : captions.paragraphs) {
    const auto& [role, text] = paragraph;
    if (std::string_view(role) == "notes") {
      notes = &paragraph;
    } else if (std::string_view(role) == "inputs") {
      header.add_aside(role, text, get_text_style(role));
    } else {
      header.add_space(2);
      header.add_paragraph(role, split_words(text), get_text_style(role));
    }
  }
  header.add_findings(captions.findings);
  if (!scene.view.causes.empty())
    header.add_paragraph("details", describe_function(scene, captions.findings[0]), kMutedStyle);
  if (notes != nullptr) header.add_paragraph(notes->role, split_words(notes->text), kMutedStyle);

  std::vector<LegendEntry> legend = captions.legend;
  legend.push_back({nullptr, describe_width(scene)});
  if (scene.view.options.self_only) legend.push_back({nullptr, "Colour: self cost"});
  header.add_space(8);
  header.add_legend(legend);
  return header.get_height() + 10;
}

}  // namespace flamediff

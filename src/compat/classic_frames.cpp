#include "flamediff/compat/classic_frames.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/compat/ordered_writer.h"
#include "flamediff/svg/frame_writer.h"
#include "flamediff/view/number_format.h"

namespace flamediff {
namespace {

/// The name by which colours and attributes are looked up. `buffer` may own the result.
std::string_view get_annotated_name(const ClassicFrame& frame, std::string& buffer) {
  if (!frame.is_waker) return frame.name;
  return buffer.assign(frame.name).append("_[w]");
}

std::optional<Rgb> get_separator_color(std::string_view name) {
  if (name == "--") return Rgb{160, 160, 160};
  if (name == "-") return Rgb{200, 200, 200};
  return std::nullopt;
}

/// An integer, as flamegraph.pl prints it, unless that would print a positive count as 0.
std::string format_count(double count) {
  return count > 0 && count <= 0.5 ? format_number(count)
                                   : insert_separators(format_decimals(count, 0));
}

void append_xml_text(std::string& out, std::string_view text) {
  const bool is_verbatim = all_bytes_match(
      text, [](char c) { return (c >= ' ') & (c <= '~') & (c != '<') & (c != '>') & (c != '&'); });
  if (is_verbatim) {
    out += text;
  } else {
    out += escape_xml(text);
  }
}

std::string fit_classic_label(std::string_view name, double column_count) {
  std::string label = make_printable(name);
  const auto max_length = static_cast<std::ptrdiff_t>(std::min(column_count, 1e9));
  if (utf8::unchecked::distance(label.begin(), label.end()) <= max_length) return label;
  auto end = label.begin();
  utf8::unchecked::advance(end, max_length - 2);
  return label.replace(end, label.end(), "..");
}

/// The markup that is the same for every frame of one depth.
struct RowMarkup {
  std::string rect_y;
  std::string label_y;
};

/// The markup that is the same for a frame and its only callee, as most are.
struct ExtentMarkup {
  double offset = -1;
  double value = -1;
  std::string figures;
  std::string rect_x;
  std::string width;
  std::string label_x;
  double column_count = 0;
};

class ClassicFrameFormatter {
 public:
  ClassicFrameFormatter(const ClassicLayout& layout, const ClassicOptions& options,
                        const PaletteMap& stored_colors, double root_y)
      : layout_(layout),
        options_(options),
        stored_colors_(stored_colors),
        total_(layout.frames[0].value),
        count_name_(" " + escape_xml(options.count_name) + ", "),
        height_("\" height=\"" + format_decimals(options.row_height - 1, 1) + "\" fill=\"") {
    for (std::uint32_t depth = 0; depth < layout.row_count; ++depth) {
      const double top =
          root_y + depth * (options.inverted ? options.row_height : -options.row_height);
      rows_.push_back({"\" y=\"" + format_pixels(top) + "\" width=\"",
                       "\" y=\"" + format_pixels(top + (options.row_height - 1) / 2 + 3) + "\">"});
    }
  }

  void append_frame(std::string& out, std::size_t index, ExtentMarkup& extent) const {
    constexpr double kMinLabelColumns = 3;
    const ClassicFrame& frame = layout_.frames[index];
    const NameAttributes* const attributes = find_name_attributes(frame, options_);
    const std::string_view name = frame.is_waker ? frame.name : strip_annotation(frame.name);
    update_extent(frame, extent);
    if (attributes == nullptr) {
      out += "<g><title>";
    } else {
      out.append(attributes->format_start_tag()) += "<title>";
    }
    if (attributes != nullptr && attributes->tooltip) {
      append_xml_text(out, *attributes->tooltip);
    } else {
      append_xml_text(out, frame.depth == 0 ? "all" : name);
      append_change(out.append(extent.figures), frame);
    }
    out.append(extent.rect_x).append(rows_[frame.depth].rect_y).append(extent.width);
    append_fill(out, index);
    out.append(extent.label_x).append(rows_[frame.depth].label_y);
    if (extent.column_count >= kMinLabelColumns)
      append_xml_text(out, fit_classic_label(name, extent.column_count));
    out += attributes != nullptr && attributes->is_link ? "</text></a>\n" : "</text></g>\n";
  }

 private:
  void update_extent(const ClassicFrame& frame, ExtentMarkup& extent) const {
    if (frame.value != extent.value || frame.depth <= 1) {
      extent.figures.assign(" (").append(format_count(frame.value * options_.factor));
      extent.figures.append(count_name_)
          .append(frame.depth == 0 ? "100" : format_decimals(100 * frame.value / total_, 2));
    } else if (frame.offset == extent.offset) {
      return;
    }
    const double scale = options_.get_inner_width() / total_;
    const double left = ClassicOptions::kMargin + frame.offset * scale;
    const double right = ClassicOptions::kMargin + (frame.offset + frame.value) * scale;
    const std::string x = format_decimals(left, 1);
    // As in flamegraph.pl, the width is the difference of the rounded edges.
    const double width =
        parse_number(format_decimals(right, 1)).value_or(0) - parse_number(x).value_or(0);
    extent.offset = frame.offset;
    extent.value = frame.value;
    extent.rect_x.assign("</title><rect x=\"").append(x);
    extent.width.assign(format_decimals(width, 1)).append(height_);
    extent.label_x.assign(R"(" rx="2" ry="2"/><text x=")").append(format_decimals(left + 3, 2));
    extent.column_count = std::trunc((right - left) / options_.get_char_width());
  }

  void append_change(std::string& out, const ClassicFrame& frame) const {
    if (!layout_.is_differential || frame.depth == 0) {
      out += "%)";
    } else if (frame.change == 0) {
      out += "%; 0.00%)";
    } else {
      out.append(frame.change > 0 ? "%; +" : "%; ")
          .append(format_decimals(100 * frame.change / total_, 2));
      out += "%)";
    }
  }

  void append_fill(std::string& out, std::size_t index) const {
    const ClassicFrame& frame = layout_.frames[index];
    std::string buffer;
    const std::string_view name = get_annotated_name(frame, buffer);
    if (const std::optional<Rgb> color = get_separator_color(name))
      return append_color(out, *color);
    if (layout_.is_differential)
      return append_color(out, compute_change_color(frame.change, layout_.max_change));
    const auto stored = stored_colors_.find(name);
    if (stored == stored_colors_.end())
      return append_color(out, options_.palette.compute_color(name, index));
    out += replace_all(escape_xml(stored->second), "\"", "&quot;");
  }

  const ClassicLayout& layout_;
  const ClassicOptions& options_;
  const PaletteMap& stored_colors_;
  double total_;
  std::string count_name_;
  std::string height_;
  std::vector<RowMarkup> rows_;
};

}  // namespace

std::string_view strip_annotation(std::string_view name) {
  if (!name.ends_with(']')) return name;
  for (const std::string_view annotation : {"_[k]", "_[w]", "_[i]", "_[j]"}) {
    if (take_suffix(name, annotation)) break;
  }
  return name;
}

const NameAttributes* find_name_attributes(const ClassicFrame& frame,
                                           const ClassicOptions& options) {
  if (options.name_attributes.empty()) return nullptr;
  std::string buffer;
  const auto found = options.name_attributes.find(get_annotated_name(frame, buffer));
  return found == options.name_attributes.end() ? nullptr : &found->second;
}

void store_palette_colors(const ClassicLayout& layout, const ClassicOptions& options,
                          PaletteMap& stored_colors) {
  if (layout.is_differential) return;
  std::string buffer;
  for (std::size_t index = 0; index < layout.frames.size(); ++index) {
    const std::string_view name = get_annotated_name(layout.frames[index], buffer);
    if (get_separator_color(name) || stored_colors.contains(name)) continue;
    append_color(stored_colors[std::string(name)], options.palette.compute_color(name, index));
  }
}

void write_classic_frames(const ClassicLayout& layout, const ClassicOptions& options,
                          const PaletteMap& stored_colors, double root_y, Sink& sink) {
  constexpr std::size_t kTypicalFrameBytes = 200;
  constexpr std::size_t kFramesPerBlock = kOutputBlockBytes / kTypicalFrameBytes;
  const ClassicFrameFormatter formatter(layout, options, stored_colors, root_y);
  write_blocks_in_order((layout.frames.size() + kFramesPerBlock - 1) / kFramesPerBlock,
                        [&](std::size_t block, std::string& out) {
                          ExtentMarkup extent;
                          const std::size_t end =
                              std::min((block + 1) * kFramesPerBlock, layout.frames.size());
                          for (std::size_t index = block * kFramesPerBlock; index < end; ++index)
                            formatter.append_frame(out, index, extent);
                        },
                        sink);
}

}  // namespace flamediff

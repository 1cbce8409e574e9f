#include "flamediff/compat/classic_svg.h"

#include <cmath>

#include "flamediff/base/text.h"
#include "flamediff/compat/classic_frames.h"
#include "flamediff/io/json_writer.h"
#include "flamediff/svg/document.h"
#include "flamediff/svg/templates.h"

namespace flamediff {
namespace {

constexpr double kSearchInset = 110;
constexpr double kIgnoreCaseInset = 26;

void set_text_position(pugi::xml_node text, double x, double y) {
  set_attribute(text, "x", format_decimals(x, 2));
  set_attribute(text, "y", format_pixels(y));
}

void fill_prologue(const Document& document, const ClassicOptions& options, double height) {
  document.set_size(options.width, height);
  const pugi::xml_node root = document.get_root();
  if (!options.encoding.empty()) {
    pugi::xml_node declaration = root.parent().first_child();
    declaration.insert_attribute_after("encoding", declaration.first_attribute()) =
        options.encoding.c_str();
  }
  pugi::xml_node notes = root.find_child(
      [](pugi::xml_node node) { return std::string_view(node.value()) == " NOTES: "; });
  notes.set_value((" NOTES: " + make_printable(options.notes) + " ").c_str());
  set_attribute(root, "font-family", options.font_type);
  set_attribute(root, "font-size", format_pixels(options.font_size));
}

void fill_background_and_texts(const Document& document, const ClassicOptions& options,
                               double height, double bottom_padding) {
  const pugi::xml_node gradient = document.find_by_id("background");
  set_attribute(gradient.child("stop"), "stop-color", options.background.top);
  set_attribute(gradient.child("stop").next_sibling("stop"), "stop-color",
                options.background.bottom);
  set_attribute(document.get_root().child("rect"), "width", format_decimals(options.width, 1));
  set_attribute(document.get_root().child("rect"), "height", format_decimals(height, 1));

  const double heading_y = 2 * options.font_size;
  const double footer_y = height - bottom_padding / 2;
  set_text_position(document.find_by_id("title"), std::trunc(options.width / 2), heading_y);
  set_attribute(document.find_by_id("title"), "font-size", format_pixels(options.font_size + 5));
  set_text(document.find_by_id("title"), options.title);
  set_text_position(document.find_by_id("subtitle"), std::trunc(options.width / 2), 2 * heading_y);
  set_text(document.find_by_id("subtitle"), options.subtitle);
  if (options.subtitle.empty()) document.get_root().remove_child(document.find_by_id("subtitle"));
  set_text_position(document.find_by_id("unzoom"), ClassicOptions::kMargin, heading_y);
  set_text_position(document.find_by_id("search"), options.width - kSearchInset, heading_y);
  set_text_position(document.find_by_id("ignorecase"), options.width - kIgnoreCaseInset, heading_y);
  set_text_position(document.find_by_id("details"), ClassicOptions::kMargin, footer_y);
  set_text_position(document.find_by_id("matched"), options.width - kSearchInset, footer_y);
}

/// templates/classic/model.js describes and decodes these fields.
void write_frame_data(const ClassicFrame& frame, const ClassicOptions& options, JsonWriter& json) {
  const NameAttributes* const attributes = find_name_attributes(frame, options);
  const bool has_tooltip = attributes != nullptr && attributes->tooltip;
  if (frame.depth > 0 && frame.omitted_value == 0 && !has_tooltip) {
    const ClassicFrame& previous = *std::prev(&frame);
    if (frame.depth == previous.depth + 1 && frame.offset == previous.offset &&
        frame.value == previous.value) {
      return json.write_value(0.0);
    }
  }
  json.begin_array();
  for (const double field : {static_cast<double>(frame.depth), frame.offset, frame.value})
    json.write_value(field);
  if (frame.omitted_value != 0 || has_tooltip) json.write_value(frame.omitted_value);
  if (has_tooltip) json.write_value(make_printable(strip_annotation(frame.name)));
  json.end_array();
}

std::string format_classic_data(const ClassicLayout& layout, const ClassicOptions& options) {
  std::string text;
  Sink sink([&](std::string_view bytes) { text += bytes; });
  JsonWriter json(sink, JsonWriter::Style::kCompact);
  json.begin_object();
  json.write_member("width", options.width);
  json.write_member("margin", ClassicOptions::kMargin);
  json.write_member("fontSize", options.font_size);
  json.write_member("charWidth", options.get_char_width());
  json.write_member("nameType", make_printable(options.name_type));
  json.write_member("countName", make_printable(options.count_name));
  json.write_key("frames").write_array(
      layout.frames, [&](const ClassicFrame& frame) { write_frame_data(frame, options, json); });
  json.end_object();
  sink.flush();
  return text;
}

}  // namespace

void write_classic_svg(const ClassicLayout& layout, const ClassicOptions& options,
                       const PaletteMap& stored_colors, Sink& sink) {
  const double top_padding = (options.subtitle.empty() ? 3 : 5) * options.font_size;
  const double bottom_padding = 2 * options.font_size + 10;
  const double height = top_padding + layout.row_count * options.row_height + bottom_padding;
  const double root_y =
      options.inverted ? top_padding : height - bottom_padding - options.row_height + 1;

  const Document document(templates::kClassicSvg);
  fill_prologue(document, options, height);
  fill_background_and_texts(document, options, height, bottom_padding);
  document.add_viewer(templates::kClassicCss, templates::kClassicScript);
  document.write(
      sink, layout.frames.size(),
      [&](FrameWriter&) { write_classic_frames(layout, options, stored_colors, root_y, sink); },
      [&] { return format_classic_data(layout, options); });
}

void write_classic_error_svg(const ClassicOptions& options, Sink& sink) {
  const Document document(templates::kClassicSvg);
  fill_prologue(document, options, 5 * options.font_size);
  pugi::xml_node root = document.get_root();
  while (root.last_child().type() != pugi::node_comment) root.remove_child(root.last_child());
  const pugi::xml_node message = root.append_child("text");
  set_text_position(message, std::trunc(options.width / 2), 2 * options.font_size);
  set_attribute(message, "text-anchor", "middle");
  set_text(message, "ERROR: No valid input provided to flamegraph.pl.");
  document.write(sink, 0, {}, {});
}

}  // namespace flamediff

#include "flamediff/svg/document.h"

#include <algorithm>

#include "flamediff/base/parallel.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

constexpr unsigned kParseFlags = pugi::parse_full | pugi::parse_ws_pcdata;
constexpr unsigned kFormatFlags = pugi::format_raw | pugi::format_no_declaration;
/// Text from users cannot be mistaken for these, since its `<` would be escaped.
constexpr std::string_view kFramesMark = "<?frames?>";
constexpr std::string_view kDataMark = "<?data?>";
constexpr const char* kViewerScriptId = "flamediff-viewer";

struct StringWriter : pugi::xml_writer {
  std::string text;

  void write(const void* data, std::size_t size) override {
    text.append(static_cast<const char*>(data), size);
  }
};

void set_code(pugi::xml_node node, std::string_view code) {
  node.append_child(pugi::node_cdata).set_value(code.data(), code.size());
}

pugi::xml_node find_by_attribute(pugi::xml_node root, const char* name, std::string_view value) {
  return root.find_node([&](pugi::xml_node node) { return node.attribute(name).value() == value; });
}

}  // namespace

std::string serialize_node(pugi::xml_node node) {
  StringWriter writer;
  node.print(writer, "", kFormatFlags);
  return std::move(writer.text);
}

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  pugi::xml_attribute attribute = node.attribute(name);
  if (attribute.empty()) attribute = node.append_attribute(name);
  attribute.set_value(make_printable(value).c_str());
}

void set_text(pugi::xml_node node, std::string_view text) {
  node.text().set(make_printable(text).c_str());
}

pugi::xml_node append_element(pugi::xml_node parent, const char* name, XmlAttributes attributes) {
  const pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) set_attribute(element, key, value);
  return element;
}

void write_until_mark(std::string_view& text, std::string_view mark, Sink& sink) {
  const std::string_view prefix = text.substr(0, text.find(mark));
  sink.write(prefix);
  text.remove_prefix(std::min(text.size(), prefix.size() + mark.size()));
}

Document::Document(std::string_view skeleton) {
  document_.load_buffer(skeleton.data(), skeleton.size(), kParseFlags, pugi::encoding_utf8);
  root_ = document_.document_element();
}

pugi::xml_node Document::find_by_id(const char* id) const {
  return find_by_attribute(root_, "id", id);
}

pugi::xml_node Document::find_by_class(const char* name) const {
  return find_by_attribute(root_, "class", name);
}

void Document::set_size(double width, double height) const {
  set_attribute(root_, "width", format_pixels(width));
  set_attribute(root_, "height", format_pixels(height));
  set_attribute(root_, "viewBox", "0 0 " + format_pixels(width) + " " + format_pixels(height));
}

void Document::add_viewer(std::string_view style, std::string_view script) const {
  set_code(root_.child("style"), style);
  set_code(find_by_id(kViewerScriptId), script);
}

void Document::convert_to_fragment(XmlAttributes div_attributes) {
  root_.remove_child("style");
  root_.remove_child(find_by_id(kViewerScriptId));
  document_.remove_child(document_.first_child());
  root_ = append_element(document_, "div", div_attributes).append_move(root_);
}

void Document::write(Sink& sink, std::size_t frame_count,
                     const std::function<void(FrameWriter&)>& write_frames,
                     const std::function<std::string()>& build_data) const {
  std::string text;
  for (const pugi::xml_node node : document_) text += serialize_node(node) + '\n';
  std::string_view rest = text;
  write_until_mark(rest, kFramesMark, sink);
  if (rest.empty()) return;
  std::string data;
  constexpr std::size_t kStepsPerFrame = 20;
  FrameWriter frames(sink);
  parallel_invoke(frame_count * kStepsPerFrame,
                  {[&] { write_frames(frames); }, [&] { data = build_data(); }});
  write_until_mark(rest, kDataMark, sink);
  // Its strings have no `<` or `>`, so it can end neither this section nor an HTML script.
  for (const std::string_view part :
       {std::string_view("<![CDATA["), std::string_view(data), std::string_view("]]>"), rest})
    sink.write(part);
}

}  // namespace flamediff

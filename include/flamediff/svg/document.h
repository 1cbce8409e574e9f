#pragma once

#include <pugixml.hpp>

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "flamediff/base/sink.h"
#include "flamediff/svg/frame_writer.h"

// Values and text may be any bytes: these functions make them valid in XML.

namespace flamediff {

using XmlAttributes = std::initializer_list<std::pair<const char*, std::string_view>>;

[[nodiscard]] std::string serialize_node(pugi::xml_node node);

/// Adds the attribute if `node` does not have it.
void set_attribute(pugi::xml_node node, const char* name, std::string_view value);
void set_text(pugi::xml_node node, std::string_view text);
pugi::xml_node append_element(pugi::xml_node parent, const char* name, XmlAttributes attributes);

/// Writes `text` up to `mark`, and removes both from it.
void write_until_mark(std::string_view& text, std::string_view mark, Sink& sink);

/// An SVG made from a skeleton in templates/.
class Document {
 public:
  explicit Document(std::string_view skeleton);

  [[nodiscard]] pugi::xml_node get_root() const { return root_; }
  [[nodiscard]] pugi::xml_node find_by_id(const char* id) const;
  [[nodiscard]] pugi::xml_node find_by_class(const char* name) const;

  void set_size(double width, double height) const;

  /// Fills the skeleton's `style` element and its `script` element.
  void add_viewer(std::string_view style, std::string_view script) const;

  /// Removes those two elements and the XML declaration, and puts the SVG in a `div`.
  void convert_to_fragment(XmlAttributes div_attributes);

  /// Writes the document, with the output of `write_frames` at the skeleton's `<?frames?>` and the
  /// JSON from `build_data` at its `<?data?>`. With a large `frame_count`, the two run in parallel.
  void write(Sink& sink, std::size_t frame_count,
             const std::function<void(FrameWriter&)>& write_frames,
             const std::function<std::string()>& build_data) const;

 private:
  pugi::xml_document document_;
  pugi::xml_node root_;
};

}  // namespace flamediff

#include "flamediff/compat/name_attributes.h"

#include <algorithm>
#include <map>

#include "flamediff/base/error.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/svg/document.h"

namespace flamediff {
namespace {

/// pugixml checks no names, and a prefix that is not declared would make the file ill-formed.
bool is_attribute_name(std::string_view name) {
  if (!take_prefix(name, "xlink:")) take_prefix(name, "xml:");
  return !name.empty() && name != "xmlns" && (is_letter(name[0]) || name[0] == '_') &&
         std::ranges::all_of(name, [](char c) { return is_word_char(c) || c == '-' || c == '.'; });
}

/// Adds the attributes in raw text such as `a="1" b="2"`, and returns whether it is valid.
bool add_raw_attributes(std::string_view raw, NameAttributes& result) {
  pugi::xml_document parsed;
  if (!parsed.load_string(("<g " + make_printable(raw) + "/>").c_str())) return false;
  for (const pugi::xml_attribute attribute : parsed.first_child().attributes()) {
    if (!is_attribute_name(attribute.name())) return false;
    result.attributes.emplace_back(attribute.name(), attribute.value());
  }
  return parsed.first_child() == parsed.last_child() && parsed.first_child().first_child().empty();
}

bool is_entity(std::string_view name) {
  if (!take_prefix(name, "#")) {
    return name == "amp" || name == "lt" || name == "gt" || name == "quot" || name == "apos";
  }
  const bool is_hex = take_prefix(name, "x");
  const std::uint64_t code =
      parse_digits(take_leading(name, is_hex ? is_hex_digit : is_digit), is_hex ? 16 : 10);
  return name.empty() && (code >= ' ' || code == '\t') && code <= 0x10FFFF &&
         (code < 0xD800 || code > 0xDFFF);
}

}  // namespace

std::string NameAttributes::format_start_tag() const {
  pugi::xml_document document;
  const pugi::xml_node group = document.append_child(is_link ? "a" : "g");
  for (const auto& [name, value] : attributes) set_attribute(group, name.c_str(), value);
  std::string tag = serialize_node(group);
  return tag.erase(tag.rfind('/'), 1);
}

NameAttributeMap parse_name_attributes(std::string_view text, std::string_view file_name) {
  std::map<std::string_view, std::map<std::string_view, std::pair<std::string_view, int>>>
      entries_by_name;
  for (int line_number = 1; !text.empty(); ++line_number) {
    std::string_view line = take_until(text, '\n');
    take_suffix(line, "\r");
    if (trim(line).empty()) continue;
    if (!line.contains('\t'))
      throw Error("{}:{}: expected a name, a tab and key=value", file_name, line_number);
    auto& values = entries_by_name[take_until(line, '\t')];
    while (!line.empty()) {
      std::string_view value = take_until(line, '\t');
      const std::string_view key = take_until(value, '=');
      values[key] = {value, line_number};
    }
  }
  NameAttributeMap map;
  for (const auto& [name, values] : entries_by_name) {
    NameAttributes& result = map[std::string(name)];
    result.is_link = values.contains("href");
    if (result.is_link) result.attributes.emplace_back("target", "_top");
    for (const auto& [key, entry] : values) {
      const auto& [value, line] = entry;
      if (key == "title") {
        result.tooltip = decode_entities(value);
      } else if (key == "href") {
        result.attributes.emplace_back("xlink:href", decode_entities(value));
      } else if (key == "id" || key == "class" || (key == "target" && result.is_link)) {
        result.attributes.emplace_back(key, decode_entities(value));
      } else if ((key == "g_extra" || (key == "a_extra" && result.is_link)) &&
                 !add_raw_attributes(value, result)) {
        throw Error("{}:{}: {} must be XML attributes, such as a=\"1\"", file_name, line, key);
      }
    }
  }
  return map;
}

std::string decode_entities(std::string_view text) {
  std::string decoded;
  for (std::size_t index = 0; (index = text.find('&')) != std::string_view::npos;) {
    decoded += text.substr(0, index);
    text.remove_prefix(index);
    const std::size_t end = text.find(';');
    const bool is_valid = end != std::string_view::npos && is_entity(text.substr(1, end - 1));
    pugi::xml_document parsed;
    if (is_valid) parsed.load_string(fmt::format("<t>{}</t>", text.substr(0, end + 1)).c_str());
    decoded += is_valid ? parsed.first_child().child_value() : "&";
    text.remove_prefix(is_valid ? end + 1 : 1);
  }
  return decoded.append(text);
}

}  // namespace flamediff

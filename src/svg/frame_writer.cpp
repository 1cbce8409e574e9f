#include "flamediff/svg/frame_writer.h"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/svg/document.h"

namespace flamediff {
namespace {

using Digits = std::array<char, 24>;

std::string_view format_pixel_digits(double value, Digits& digits) {
  const auto hundredths = static_cast<std::uint64_t>(std::max(value, 0.0) * 200 + 1) / 2;
  char* end = std::to_chars(digits.begin(), digits.end() - 3, hundredths / 100).ptr;
  end[0] = '.';
  end[1] = static_cast<char>('0' + hundredths / 10 % 10);
  end[2] = static_cast<char>('0' + hundredths % 10);
  end += hundredths % 10 != 0 ? 3 : hundredths % 100 != 0 ? 2 : 0;
  return {digits.begin(), end};
}

}  // namespace

std::string escape_xml(std::string_view bytes) {
  std::string text = make_printable(bytes);
  if (all_bytes_match(text, [](char c) { return c != '<' && c != '>' && c != '&'; })) return text;
  pugi::xml_document document;
  pugi::xml_node node = document.append_child(pugi::node_pcdata);
  node.set_value(text.c_str());
  return serialize_node(node);
}

FrameWriter& FrameWriter::operator<<(Pixels number) {
  Digits digits{};
  return *this << format_pixel_digits(number.value, digits);
}

std::string format_pixels(double value) {
  Digits digits{};
  return std::string(format_pixel_digits(value, digits));
}

std::string format_decimals(double value, int decimals) {
  const int scale = decimals == 0 ? 1 : decimals == 1 ? 10 : 100;
  const double halves = value * scale * 2;
  // Away from a tie, rounding the scaled number gives the digits that printf would.
  if (halves > 0 && halves < 1e9) {
    const auto whole_halves = static_cast<std::int64_t>(halves);
    const double remainder = halves - static_cast<double>(whole_halves);
    if (whole_halves % 2 == 0 ? remainder < 1 - 1e-6 : remainder > 1e-6) {
      Digits digits{};
      const std::int64_t rounded = (whole_halves + 1) / 2;
      char* const point = std::to_chars(digits.begin(), digits.end(), rounded / scale).ptr;
      char* const end =
          decimals == 0 ? point : std::to_chars(point, digits.end(), scale + rounded % scale).ptr;
      *point = '.';
      return {digits.begin(), end};
    }
  }
  return fmt::format("{:.{}f}", value, decimals);
}

}  // namespace flamediff

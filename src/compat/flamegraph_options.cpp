#include "flamediff/compat/flamegraph_options.h"

#include <algorithm>
#include <array>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

constexpr auto kFlamegraphSpecs = std::to_array<OptionSpec>({
    {"", "title", "TEXT", "the heading (Flame Graph)"},
    {"", "subtitle", "TEXT", "a second heading"},
    {"", "width", "INT", "the picture's width (1200)"},
    {"", "height", "INT", "the height of a row (16)"},
    {"", "minwidth", "PX|PCT%", "hide narrower frames (0.1)"},
    {"", "fonttype", "NAME", "the font (Verdana)"},
    {"", "fontsize", "REAL", "its size (12)"},
    {"", "fontwidth", "REAL", "a character's width, as a share of the size (0.59)"},
    {"", "countname", "TEXT", "what to call the counts (samples)"},
    {"", "nametype", "TEXT", "what to call a frame (Function:)"},
    {"", "colors", "NAME", "hot, mem, io, wakeup, chain, java, js, perl, or a colour"},
    {"", "bgcolors", "NAME", "yellow, blue, green, grey or #rrggbb"},
    {"", "hash", "", "vary colours by a hash of the name's first letters"},
    {"", "random", "", "vary colours at random"},
    {"", "cp", "", "keep colours in palette.map, for the next graph"},
    {"", "reverse", "", "merge stacks from the leaf"},
    {"", "inverted", "", "put the root on top"},
    {"", "flamechart", "", "keep the input's order from left to right"},
    {"", "negate", "", "swap red and blue"},
    {"", "total", "REAL", "the count that spans the width"},
    {"", "factor", "REAL", "multiply the counts shown (1)"},
    {"", "nameattr", "FILE", "links and other attributes for frames"},
    {"", "encoding", "NAME", "for the XML declaration"},
    {"", "notes", "TEXT", "a comment in the file"},
    {"", "columns", "1|2", "how many counts end a line, if detection is wrong"},
    {"", "help", "", "show this help"},
});

void read_text_options(const Arguments& arguments, ClassicOptions& options) {
  const auto read_option = [&](std::string_view name, std::string& text) {
    text = decode_entities(arguments.get_value(name).value_or(text));
  };
  read_option("title", options.title);
  read_option("subtitle", options.subtitle);
  read_option("fonttype", options.font_type);
  read_option("countname", options.count_name);
  read_option("nametype", options.name_type);
  if (options.title.empty()) {
    options.title = options.is_chart   ? "Flame Chart"
                    : options.inverted ? "Icicle Graph"
                                       : "Flame Graph";
  }
  options.notes = arguments.get_value("notes").value_or("");
  if (options.notes.find_first_of("<>") != std::string::npos)
    throw Error("Notes string can't contain < or >");
  options.encoding = arguments.get_value("encoding").value_or("");
  const bool is_name = std::ranges::all_of(options.encoding, [](char c) {
    return is_word_char(c) || std::string_view("-.").contains(c);
  });
  if (!is_name || (!options.encoding.empty() && !is_letter(options.encoding[0]))) {
    throw Error("\"{}\" is not the name of an encoding", options.encoding);
  }
}

void read_number_options(const Arguments& arguments, ClassicOptions& options) {
  const auto read_option = [&](std::string_view name, double minimum, double maximum,
                               double& number) {
    number = arguments.get_number(name, minimum, maximum).value_or(number);
  };
  read_option("width", 21, 1e7, options.width);
  read_option("height", 1, 1e4, options.row_height);
  read_option("fontsize", 0.01, 1e4, options.font_size);
  read_option("fontwidth", 0.01, 1e4, options.font_width);
  read_option("total", -1e100, 1e100, options.total);
  read_option("factor", 1e-100, 1e100, options.factor);
  options.min_width = parse_min_width_option(arguments).value_or(options.min_width);
}

}  // namespace

std::span<const OptionSpec> get_flamegraph_option_specs() { return kFlamegraphSpecs; }

ClassicOptions make_classic_options(const Arguments& arguments) {
  ClassicOptions options;
  options.reverse_stacks = arguments.has_option("reverse");
  options.inverted = arguments.has_option("inverted");
  options.is_chart = arguments.has_option("flamechart");
  options.negate = arguments.has_option("negate");
  read_text_options(arguments, options);
  read_number_options(arguments, options);
  const Variation variation = arguments.has_option("hash")     ? Variation::kByHash
                              : arguments.has_option("random") ? Variation::kRandom
                                                               : Variation::kBySum;
  options.palette = Palette(arguments.get_value("colors").value_or("hot"), variation);
  options.background =
      get_background(arguments.get_value("bgcolors").value_or(""), options.palette.get_name());
  return options;
}

}  // namespace flamediff

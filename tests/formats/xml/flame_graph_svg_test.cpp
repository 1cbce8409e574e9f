#include <fmt/format.h>

#include <string>

#include "flamediff/base/text.h"
#include "formats/profile_queries.h"
#include "support.h"

namespace flamediff::test {
namespace {

/// A frame as flamegraph.pl writes it, in a graph that is 1,180 pixels wide.
std::string format_svg_frame(std::string_view name, int depth, double start, double count,
                             double total, std::string_view unit = "samples") {
  const double x = 10 + start * 1180 / total;
  const std::string percent = depth == 0 ? "100" : fmt::format("{:.2f}", 100 * count / total);
  return fmt::format(R"(<g><title>{} ({} {}, {}%)</title><rect x="{:.1f}" y="{}" width="{:.1f}"/>)"
                     R"(<text x="{:.2f}"/></g>)",
                     name, count, unit, percent, x, 500 - 16 * depth, count * 1180 / total, x + 3);
}

TEST(FlameGraphSvg, RebuildsStacksFromUnorderedFramesAndMergesRepeatedSiblings) {
  const auto frame = [](auto name, int depth, double start, double count) {
    return format_svg_frame(name, depth, start, count, 10, "time (us), total");
  };
  EXPECT_EQ(format_rows("<svg>" + frame("f&lt;T&gt;(a, b)", 2, 1, 4) + frame("a", 1, 7, 3) +
                        frame("all", 0, 0, 10) + frame("b (x)", 1, 5, 2) + frame("a", 1, 0, 5) +
                        "</svg>"),
            "a 4\na;f<T>(a, b) 4\nb (x) 2\n");
}

TEST(FlameGraphSvg, AssignsFramesNarrowerThanTheRectanglePrecision) {
  constexpr double kTotal = 100'000;
  std::string svg = "<svg>" + format_svg_frame("all", 0, 0, kTotal, kTotal) +
                    format_svg_frame("wide", 1, 8, kTotal - 8, kTotal);
  for (int i = 0; i < 8; ++i) svg += format_svg_frame(fmt::format("f{}", i), 1, i, 1, kTotal);
  svg += format_svg_frame("g", 2, 2, 1, kTotal) + format_svg_frame("h", 2, 5, 1, kTotal) + "</svg>";
  EXPECT_EQ(format_rows(svg), "f0 1\nf1 1\nf2;g 1\nf3 1\nf4 1\nf5;h 1\nf6 1\nf7 1\nwide 99992\n");
  EXPECT_THAT(read(svg).warnings, IsEmpty());
  EXPECT_EQ(read(svg).runs[0].reporting_threshold, 0);
}

TEST(FlameGraphSvg, KeepsEveryFrameWhenPositionsAreAmbiguous) {
  for (const double total : {100'000, 10'000'000}) {
    std::string svg = "<svg>" + format_svg_frame("all", 0, 0, total, total);
    for (int start = 0; start < 300; ++start) {
      svg += format_svg_frame("f", 1, start, 1, total) + format_svg_frame("g", 2, start, 1, total);
    }
    const Profile profile = read(svg + "</svg>");
    EXPECT_EQ(sum_function(profile, "g"), 300);
    EXPECT_EQ(sum_profile(profile), total);
    EXPECT_EQ(profile.warnings.size(), total > 118'000 ? 1U : 0U);
  }
}

TEST(FlameGraphSvg, AcceptsAnUnlabelledChildThatRoundsToTheLeftOfItsParent) {
  constexpr double kTotal = 1'180'000;
  const std::string child = format_svg_frame("g", 2, 1040, 5001, kTotal);
  EXPECT_THAT(format_rows("<svg>" + format_svg_frame("all", 0, 0, kTotal, kTotal) +
                          format_svg_frame("a", 1, 0, 1040, kTotal) +
                          format_svg_frame("b", 1, 1040, 9000, kTotal) +
                          replace_all(child, "<text", "<other") + "</svg>"),
              HasSubstr("b;g 5001\n"));
}

TEST(FlameGraphSvg, AGapBetweenSiblingsShowsOmittedFrames) {
  const auto get_threshold = [](double second_start) {
    return read("<svg>" + format_svg_frame("all", 0, 0, 1000, 1000) +
                format_svg_frame("a", 1, 10, 21, 1000) +
                format_svg_frame("b", 1, second_start, 1000 - second_start, 1000) + "</svg>")
        .runs[0]
        .reporting_threshold;
  };
  EXPECT_EQ(get_threshold(31), 0);
  EXPECT_EQ(get_threshold(40), 21);
}

TEST(FlameGraphSvg, UsesInfernoAttributes) {
  const std::string svg = read_data_file("formats/xml/inferno-icicle.svg");
  EXPECT_EQ(format_rows(svg), "main (app.py) 1\nmain (app.py);work (app.py) 1202\nother 1\n");
  EXPECT_EQ(sum_line(read(svg), "work", 5), 1202);
}

TEST(FlameGraphSvg, ReadsTheEmbeddedDataOfVersion1) {
  const std::string svg = read_data_file("formats/xml/flamediff-1.svg");
  EXPECT_EQ(format_rows(svg), "app.py:main 1000\napp.py:main;app.py:serve;db.py:query 2500\n");
  EXPECT_EQ(read(svg).unit.name, "microseconds");
  EXPECT_THAT(get_read_error(replace_all(svg, R"("hasTwoSides":false)", R"("hasTwoSides":true)")),
              HasSubstr("already compares two profiles"));
}

TEST(FlameGraphSvg, RejectsOtherAndInconsistentGraphs) {
  const std::string root = "<svg>" + format_svg_frame("all", 0, 0, 10, 10);
  const std::string child = format_svg_frame("a", 1, 0, 8, 10);
  EXPECT_THAT(get_read_error(root + child), HasSubstr("the SVG is cut off"));
  EXPECT_THAT(get_read_error(root + child + child + "</svg>"), HasSubstr("its children have 16"));
  EXPECT_THAT(get_read_error(root + child + format_svg_frame("b", 2, 8, 2, 10) + "</svg>"),
              HasSubstr("no frame is the parent of 'b'"));
  EXPECT_THAT(get_read_error(root + replace_all(child, "%)", "%; +5.00%)") + "</svg>"),
              HasSubstr("already compares two profiles"));
  EXPECT_THAT(get_read_error("<svg><circle/></svg>"), HasSubstr("not a flame graph"));
}

}  // namespace
}  // namespace flamediff::test

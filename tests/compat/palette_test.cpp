#include "flamediff/compat/palette.h"

#include <random>

#include "flamediff/base/error.h"
#include "flamediff/compat/name_attributes.h"
#include "flamediff/svg/frame_writer.h"
#include "support.h"

namespace flamediff::test {

TEST(Palette, MatchesFlamegraphPl) {
  EXPECT_EQ(Palette("hot", Variation::kBySum).compute_color("main", 0), (Rgb{243, 179, 42}));
  EXPECT_EQ(Palette("hot", Variation::kBySum).compute_color("", 0), (Rgb{213, 39, 9}));
  EXPECT_EQ(Palette("hot", Variation::kByHash).compute_color("main", 0), (Rgb{247, 83, 46}));
  EXPECT_EQ(Palette("hot", Variation::kByHash).compute_color("", 0), (Rgb{255, 230, 55}));
}

TEST(PaletteMap, SurvivesARoundTrip) {
  const std::string text = "->rgb(1,2,3)\nPtr::operator->->rgb(4,5,6)\nmain->rgb(7,8,9)\n";
  EXPECT_EQ(format_palette_map(parse_palette_map(text)), text);
}

TEST(NameAttributes, MakeLinksAndRejectBadXml) {
  EXPECT_EQ(
      parse_name_attributes("f\thref=a?b&c\tg_extra=x=\"1\"\n", "in").at("f").format_start_tag(),
      R"(<a target="_top" x="1" xlink:href="a?b&amp;c">)");
  EXPECT_THROW(static_cast<void>(parse_name_attributes("f\tg_extra=a:b=\"1\"\n", "in")), Error);
  EXPECT_THROW(static_cast<void>(parse_name_attributes("no tab\n", "in")), Error);
}

TEST(Entities, OnlyValidOnesAreDecoded) {
  EXPECT_EQ(decode_entities("a&amp;b &#955;&#32;&#x41; Q&A; &nbsp; &#0;"),
            "a&b λ A Q&A; &nbsp; &#0;");
}

TEST(Fixed, RoundsAsPrintfDoes) {
  std::mt19937 random(1);
  for (int i = 0; i < 30000; ++i) {
    const double value = static_cast<double>(random() % 2000000) / (i % 2 == 0 ? 1000 : 777);
    ASSERT_EQ(format_decimals(value, i % 3), fmt::format("{:.{}f}", value, i % 3));
  }
}

}  // namespace flamediff::test

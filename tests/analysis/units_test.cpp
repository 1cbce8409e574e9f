#include "flamediff/base/error.h"
#include "flamediff/base/text.h"
#include "support.h"

namespace flamediff::test {

TEST(Units, ConvertWhereThatIsExact) {
  const std::string speedscope = read_data_file("formats/two-profiles.speedscope.json");
  const ComparisonView diff = compare_pair(speedscope, read_data_file("formats/full.austin"));
  EXPECT_EQ(diff.get_unit().name, "microseconds");
  EXPECT_EQ(diff.total.before, 3'040'000);
  EXPECT_THROW(compare_pair(speedscope, "main 1\n"), Error);
  EXPECT_THROW(
      compare_pair(speedscope, read_data_file("formats/two-events.perf"), {.normalize = true}),
      Error);
}

TEST(Units, SamplesTakenAtDifferentRatesCompareAsTime) {
  const auto make_profile = [](const std::string& delta) {
    std::string deltas;
    for (int i = 0; i < 10; ++i) deltas += delta + ",";
    return replace_all(read_data_file("formats/small.cpuprofile"), "1000,1000,-5,", deltas);
  };
  const ComparisonView view = compare_pair(make_profile("1000"), make_profile("100"));
  EXPECT_EQ(view.get_unit().dimension, Dimension::kTime);
  EXPECT_GT(view.total.before, 5 * view.total.after);
}

TEST(Units, AFewLongSpansAreNotSingleSamples) {
  const Profile profile = read(R"({"$schema": "https://www.speedscope.app/file-format-schema.json",
      "shared": {"frames": [{"name": "f"}]}, "profiles": [{"type": "evented", "unit": "seconds",
      "events": [{"type": "O", "frame": 0, "at": 0}, {"type": "C", "frame": 0, "at": 2.5}]}]})");
  EXPECT_DOUBLE_EQ(profile.runs[0].get_sample_weight(), 0.01);
}

}  // namespace flamediff::test

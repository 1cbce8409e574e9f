#include <fmt/format.h>

#include <string>

#include "formats/profile_queries.h"
#include "support.h"

namespace flamediff::test {
namespace {

TEST(ChromeTrace, JoinsChunksByProcessAndIdAndReadsOneProfilePerThread) {
  const std::string text = read_data_file("formats/json/chunks.trace.json");
  EXPECT_EQ(format_rows(text), "main 1\nmain;work 3\nworker 2\n");
  const Profile profile = read(text);
  EXPECT_EQ(sum_line(profile, "work", 7), 2);
  EXPECT_THAT(profile.notes, ElementsAre(HasSubstr("Several profilers")));
  EXPECT_FALSE(profile.is_incomplete);
}

std::string format_embedded_profile_event(std::string_view name) {
  return fmt::format(R"({{"ph":"I","name":"{}","pid":1,"args":{{"data":{{"cpuProfile":{{"nodes":[
      {{"id":1,"callFrame":{{"functionName":"f"}}}}],"samples":[1,1]}}}}}}}})",
                     name);
}

TEST(ChromeTrace, ReadsEmbeddedProfilesInABareArray) {
  const std::string event = format_embedded_profile_event("CpuProfile");
  EXPECT_EQ(format_rows("[" + event + "," + event + "]"), "f 4\n");
  EXPECT_THAT(get_read_error("[" + event), HasSubstr("cut off"));
}

TEST(ChromeTrace, SkipsChunksOfAProfileThatStartedBeforeTheTrace) {
  const Profile profile = read("[" + format_embedded_profile_event("CpuProfile") + "," +
                               format_embedded_profile_event("ProfileChunk") + "]");
  EXPECT_EQ(sum_profile(profile), 2);
  EXPECT_TRUE(profile.is_incomplete);
}

TEST(ChromeTrace, NamesTheMissingCategory) {
  EXPECT_THAT(get_read_error(R"({"traceEvents":[{"ph":"X","name":"Layout"}]})"),
              HasSubstr("v8.cpu_profiler"));
}

TEST(Heapprofile, TakesBytesFromNodesAndTheSampleWeightFromSamples) {
  const std::string text = read_data_file("formats/json/small.heapprofile");
  EXPECT_EQ(format_rows(text), "load 1000000\nload;parse 3000\n");
  const Profile profile = read(text);
  EXPECT_EQ(profile.unit.name, "bytes");
  EXPECT_EQ(profile.runs[0].get_sample_weight(), 1000);
}

TEST(Heapprofile, ReadsOldFilesWithoutIdsAndRejectsEmptyOnes) {
  EXPECT_EQ(format_rows(R"j({"head":{"callFrame":{"functionName":"(root)"},"selfSize":0,"children":[
      {"callFrame":{"functionName":"f"},"selfSize":64,"children":[]}]}})j"),
            "f 64\n");
  EXPECT_THAT(get_read_error(R"({"head":{"selfSize":0,"id":1,"children":[]},"samples":[]})"),
              HasSubstr("no sampled object was alive"));
}

TEST(CpuprofileLines, ComeFromPositionTicks) {
  const Profile profile = read(R"({"nodes":[{"id":1,"callFrame":{"functionName":"f"},"hitCount":3,
      "positionTicks":[{"line":4,"ticks":1},{"ticks":2,"line":9}]}]})");
  EXPECT_EQ(sum_line(profile, "f", 9), 2);
}

}  // namespace
}  // namespace flamediff::test

#include <string>

#include "formats/profile_queries.h"
#include "support.h"

namespace flamediff::test {
namespace {

using namespace std::literals;

// Process 7, interpreter 0, thread 0xa.
constexpr std::string_view kMojoSampleStart = "\2\7\0a\0"sv;
// Frames 1 to 3: app.py:main, app.py:work and libc.so:read.
constexpr std::string_view kMojoDefinitions =
    "\13\2app.py\0\13\3main\0\13\4work\0\13\5libc.so\0\13\6read\0"
    "\3\1\2\3\1\1\0\0\3\2\2\4\5\5\0\0\3\3\5\6\0\0\0\0"sv;
constexpr std::string_view kMojoEnd =
    "\1duration\0"
    "9\0"sv;

// The expected values of the recordings are from austin-python.

TEST(AustinMojo, ReadsRecordingsOfAustin3And4) {
  const std::string full = read_data_file("formats/binary/austin3-full.mojo");
  const Profile wall = read(full);
  EXPECT_EQ(wall.unit.name, "microseconds");
  EXPECT_EQ(sum_profile(wall), 566'741);
  EXPECT_EQ(sum_function(wall, "hash_values"), 317'097);
  EXPECT_EQ(sum_profile(read(full, {.metric = "cpu"})), 455'184);
  EXPECT_EQ(sum_profile(read(full, {.metric = "memory"})), 28'209'152);

  const Profile latest = read(read_data_file("formats/binary/austin4.mojo"));
  EXPECT_EQ(sum_profile(latest), 532'781);
  EXPECT_EQ(sum_function(latest, "render"), 117'800);
  EXPECT_THAT(latest.warnings, IsEmpty());
}

TEST(AustinMojo, ReadsVersion1WithoutInterpreterIdsOrColumns) {
  EXPECT_EQ(format_rows("MOJ\1\2\7a\0\13\2app.py\0\13\3main\0\3\1\2\3\1\5\1\7\11\12"s +
                        std::string(kMojoEnd)),
            "app.py:main;:GC: 10\n");
}

TEST(AustinMojo, RepeatsTheStackWithoutItsNativeLeafFrames) {
  EXPECT_EQ(format_rows("MOJ\4" + std::string(kMojoSampleStart) + std::string(kMojoDefinitions) +
                        "\5\1\5\3\11\12" + std::string(kMojoSampleStart) + "\15\5\2\11\24" +
                        std::string(kMojoEnd)),
            "app.py:main;app.py:work 20\napp.py:main;libc.so:read 10\n");
}

TEST(AustinMojo, AppendsTheFramesOfOnlyTheRunningTask) {
  const std::string task_report = "\16\1\0\1\5\2"s;
  EXPECT_EQ(format_rows("MOJ\4" + std::string(kMojoSampleStart) + std::string(kMojoDefinitions) +
                        task_report + "\5\1\11\12" + std::string(kMojoSampleStart) +
                        "\20\1\5\1\11\24" + std::string(kMojoEnd)),
            "app.py:main 10\napp.py:main;app.py:work 20\n");
}

TEST(AustinMojo, NeverPresentsAPartialRecordingAsComplete) {
  const std::string sample =
      "MOJ\4" + std::string(kMojoSampleStart) + std::string(kMojoDefinitions) + "\5\1\11\12";
  EXPECT_TRUE(read(sample).is_incomplete);
  for (std::size_t size = 4; size < sample.size(); ++size) {
    EXPECT_THAT(get_read_error(sample.substr(0, size)), HasSubstr("cut off")) << size;
  }
  EXPECT_THAT(get_read_error(sample + "\77"),
              HasSubstr(std::to_string(sample.size()) + ": the MOJO"));
  EXPECT_THAT(get_read_error(sample + "\5\11"), HasSubstr("frame 9 is undefined"));
  EXPECT_THAT(get_read_error("MOJ\5"), HasSubstr("mojo2austin"));
}

}  // namespace
}  // namespace flamediff::test

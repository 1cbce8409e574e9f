#include <string>

#include "flamediff/base/text.h"
#include "flamediff/formats/read_profile.h"
#include "formats/profile_queries.h"
#include "support.h"

namespace flamediff::test {
namespace {

TEST(Firefox, ReadsCpython) {
  const Profile profile = read(read_data_file("formats/json/cpython.json"));
  EXPECT_EQ(sum_profile(profile), 45);
  EXPECT_EQ(sum_function(profile, "hash_values"), 23);
  EXPECT_EQ(sum_line(profile, "hash_values", 4) + sum_line(profile, "hash_values", 5), 23);
  ASSERT_TRUE(profile.interval);
  EXPECT_NEAR(profile.interval->nanoseconds, 10e6, 2e6);
}

TEST(Firefox, ResolvesSamplyAddressesWithTheSymbolFile) {
  // `perf script` gives 25 samples in `hash` for the recording that samply imported.
  const Profile profile = read_profile(open_file(TEST_DATA "/formats/json/samply.json", nullptr),
                                       {.metric = "samples"});
  EXPECT_EQ(sum_profile(profile), 25);
  EXPECT_EQ(sum_function(profile, "hash"), 25);
  EXPECT_EQ(sum_function(profile, "[libc.so.6]", true), 25);
  EXPECT_THAT(get_read_error(read_data_file("formats/json/samply.json")),
              HasSubstr("presymbolicate"));
}

TEST(Firefox, ReadsSharedTablesWithFlagsAndPrefersCpuTime) {
  const std::string text = read_data_file("formats/json/shared-tables.json");
  const Profile cpu = read(text);
  EXPECT_EQ(cpu.unit.name, "nanoseconds");
  EXPECT_EQ(format_rows(text), "main app.js;memcpy 3500\n");
  EXPECT_EQ(sum_line(cpu, "memcpy", 12), 3500);
  const Profile samples = read(text, {.metric = "samples"});
  EXPECT_EQ(sum_function(samples, "main"), 6);
  EXPECT_EQ(samples.runs[0].get_sample_weight(), 1);
}

TEST(Firefox, RejectsCorruptTablesAndWarnsOfNewerVersions) {
  const std::string text = read_data_file("formats/json/shared-tables.json");
  EXPECT_THAT(get_read_error(replace_all(text, R"("prefixOffset":[0,1])", R"("prefix":[1,0])")),
              HasSubstr("an index into stackTable"));
  EXPECT_THAT(get_read_error(replace_all(text, R"("func":[0,1])", R"("func":[0,2])")),
              HasSubstr("an index into funcTable"));
  EXPECT_THAT(get_read_error(replace_all(text, ",1500]", "]")),
              HasSubstr("4 samples but 3 weights"));
  EXPECT_THAT(read(replace_all(text, ":75", ":500")).warnings,
              ElementsAre(HasSubstr("version 500")));
}

}  // namespace
}  // namespace flamediff::test

#include "support.h"

namespace flamediff::test {

TEST(FoldedRows, KeepsTwoNamesThatAreWrittenAlike) {
  EXPECT_THAT(format_rows(R"json({"$schema":"https://www.speedscope.app/file-format-schema.json",
        "shared":{"frames":[{"name":"a:b"},{"name":"a;b"},{"name":"x"},{"name":"y"}]},
        "profiles":[{"type":"sampled","unit":"none","samples":[[0,2],[1,3]],"weights":[1,2]}]})json"),
              testing::AnyOf("a:b;x 1\na:b;y 2\n", "a:b;y 2\na:b;x 1\n"));
}

}  // namespace flamediff::test

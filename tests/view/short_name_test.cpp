#include "flamediff/view/short_name.h"

#include "support.h"

namespace flamediff::test {

TEST(ShortNames, AScopedNameWithSpacesEndsInItsLastComponent) {
  EXPECT_EQ(list_short_names("void a::B<int, c::D>::run(int) const").back(), "run(…) const");
  EXPECT_EQ(list_short_names("<a::B as c::D>::fmt").back(), "fmt");
  EXPECT_THAT(list_short_names("GC thread no. two"), ElementsAre("GC thread no. two"));
}

TEST(ShortNames, UnclosedArgumentsAreElided) {
  EXPECT_EQ(list_short_names("std::sort<a::Iterator<b::Record*>, c::Less").back(), "sort<…");
}

TEST(ShortNames, ARenamedFunctionKeepsBothNamesWhileTheyFit) {
  EXPECT_THAT(list_short_names("app.checksum → app.digest"),
              ElementsAre("app.checksum → app.digest", "checksum → digest", "digest"));
}

}  // namespace flamediff::test

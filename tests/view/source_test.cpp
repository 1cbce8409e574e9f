#include "flamediff/base/error.h"
#include "flamediff/view/source_url.h"
#include "support.h"

namespace flamediff::test {

TEST(SourceUrl, EncodesThePathAndSkipsModules) {
  const SourceUrl url("https://example.com/blob/{file}#L{line}");
  EXPECT_EQ(url.format_url({.location = "/src/a b).py:12:3"}, 7),
            "https://example.com/blob/src/a%20b%29.py#L7");
  EXPECT_EQ(url.format_url({.location = "libc.so.6"}, 7), "");
}

TEST(SourceUrl, RejectsOtherSchemes) {
  EXPECT_THROW(SourceUrl("javascript:alert(1)//{file}"), Error);
  EXPECT_THROW(SourceUrl("https://example.com/"), Error);
}

TEST(CallGraph, CallersSumToTheTotalUnderRecursion) {
  const ComparisonView view = compare_pair("a;f;g;f 3\nb;f 4\nb;f;f;f 5\n", "a;f 1\n");
  Texts callers;
  for (const CallEdge& edge : view.call_graph.get()->list_callers(1)) {
    callers.push_back(fmt::format("{} {} {}", view.frame(edge.caller).text, edge.amounts.before,
                                  edge.outermost_amounts.before));
  }
  EXPECT_THAT(callers, UnorderedElementsAre("a 3 3", "b 9 9", "g 3 0", "f 5 0"));
}

}  // namespace flamediff::test

#include "flamediff/layout/layout.h"
#include "support.h"

namespace flamediff::test {
namespace {

/// Each rectangle but the root's as its row and its functions: `1:a,b,c`.
Texts list_rectangles(const ComparisonView& view, const LayoutOptions& options = {}) {
  const Layout layout = compute_layout(view, options);
  Texts rectangles;
  for (BoxId head = 1; head < layout.boxes.size(); ++head) {
    if (!layout.boxes[head].has_rectangle()) continue;
    std::string text = std::to_string(layout.boxes[head].row);
    for (const BoxId id : list_chain_boxes(layout, head))
      text.append(id == head ? ":" : ",").append(view.frame(layout.boxes[id].frame).text);
    rectangles.push_back(text);
  }
  return rectangles;
}

Texts list_rectangles(const std::string& stacks, const LayoutOptions& options = {}) {
  return list_rectangles(compare_runs({}, {stacks}), options);
}

}  // namespace

TEST(Chains, ThreeFramesThatPassOnTheirWidthShareARow) {
  EXPECT_THAT(list_rectangles("a;b;c;d;e 97\na;b;x 3\n"), ElementsAre("1:a,b,c,d", "2:e", "2:x"));
  EXPECT_THAT(list_rectangles("a;b;c 100\n"), ElementsAre("1:a", "2:b", "3:c"));
  EXPECT_THAT(list_rectangles("a;b;c;d 94\na;b 6\n"), ElementsAre("1:a", "2:b", "3:c", "4:d"));
  EXPECT_THAT(list_rectangles("a;b;c;d 100\n", {.collapses_chains = false}),
              ElementsAre("1:a", "2:b", "3:c", "4:d"));
}

TEST(Chains, AChainEndsBeforeItHidesMuchCost) {
  EXPECT_THAT(list_rectangles("a 4\na;b 4\na;b;c 4\na;b;c;d 4\na;b;c;d;e 84\n"),
              ElementsAre("1:a,b,c", "2:d", "3:e"));
}

TEST(Chains, RecursionSharesARowAndItsCalleesMoveUp) {
  EXPECT_THAT(list_rectangles("f;x 5\nf;f;y 5\nf;f;f 1\n"), ElementsAre("1:f,f,f", "2:y", "2:x"));
  EXPECT_THAT(list_rectangles("f 3\nf;g 1\nf;g;f 9\n"), ElementsAre("1:f,g,f"));
  EXPECT_THAT(list_rectangles("f 3\nf;g 9\nf;g;f 1\n"), ElementsAre("1:f", "2:g", "3:f"));
  EXPECT_THAT(list_rectangles("a;b;c;f;f;f 9\n"), ElementsAre("1:a,b,c", "2:f,f,f"));
}

TEST(Chains, TheFirstRowOfAReversedGraphIsNotCollapsed) {
  EXPECT_THAT(list_rectangles("a;b;c;d;leaf 9\n", {.leaf_first = true}),
              ElementsAre("1:leaf", "2:d,c,b", "3:a"));
}

TEST(Chains, ACauseHasARowOfItsOwn) {
  const std::string rest = "x 9001\ny 8003\nz 7001\n";
  const ComparisonView view =
      compare_pair(rest + "a;b;c;f;g;h;i;j 20001\na;b;c;f 101\n",
                   rest + "a;b;c;f;g;h;i;j 20001\na;b;c;f 701\n", {.sample_weight = 1});
  ASSERT_THAT(list_cause_names(view), ElementsAre("+f"));
  EXPECT_THAT(list_rectangles(view),
              ElementsAre("1:a,b,c", "2:f", "3:g,h,i", "4:j", "1:x", "1:y", "1:z"));
}

TEST(Chains, ThePathToTheFirstCauseCollapsesUntilItFits) {
  const std::string rest = "a 9001\na;b 2003\na;b;c 2001\na;b;c;d 2001\na;b;c;d;e 9001\n";
  const ComparisonView view =
      compare_pair(rest + "a;b;c;d;e;f 101\n", rest + "a;b;c;d;e;f 701\n", {.sample_weight = 1});
  EXPECT_THAT(list_rectangles(view), ElementsAre("1:a", "2:b", "3:c", "4:d", "5:e", "6:f"));
  EXPECT_THAT(list_rectangles(view, {.max_cause_row = 4}),
              ElementsAre("1:a", "2:b,c,d", "3:e", "4:f"));
}

}  // namespace flamediff::test

#include "flamediff/layout/layout.h"

#include <algorithm>
#include <map>
#include <random>

#include "flamediff/svg/picture.h"
#include "support.h"

namespace flamediff::test {

/// Properties, each checked on seeded random pairs: sampled, exact, and reversed.
class LayoutProperty : public testing::TestWithParam<int> {
 protected:
  LayoutProperty() {
    for (int i = 0; i < 300; ++i) {
      std::string stack = "start;run;load;main";
      for (unsigned depth = random_() % 6; depth-- > 0;)
        stack += ";f" + std::to_string(random_() % 5);
      const auto count = 1 + random_() % 40;
      if (random_() % 9 != 0) before_.push_back(stack + " " + std::to_string(count) + "\n");
      after_.push_back(stack + " " + std::to_string(stack.ends_with("f1") ? 3 * count : count) +
                       "\n");
      if (stack.ends_with("f2")) before_.push_back(after_.back());
    }
  }

  static ComparisonView compare_lines(const Texts& before, const Texts& after,
                                      const ViewOptions& view_options = {}) {
    return compare_pair(std::ranges::fold_left(before, std::string(), std::plus()),
                        std::ranges::fold_left(after, std::string(), std::plus()),
                        GetParam() % 2 == 0 ? CompareOptions{} : CompareOptions{.sample_weight = 0},
                        view_options);
  }

  static bool is_leaf_first() { return GetParam() % 3 == 0; }

  static std::map<std::string, Box> index_boxes_by_path(const ComparisonView& view) {
    Texts paths;
    std::map<std::string, Box> boxes;
    const Layout layout = compute_layout(view, {.leaf_first = is_leaf_first()});
    for (const Box& box : layout.boxes) {
      paths.push_back(
          paths.empty() ? "" : paths[box.parent] + ";" + std::string(view.frame(box.frame).text));
      boxes[paths.back()] = box;
    }
    return boxes;
  }

  static std::string render_svg(const ComparisonView& view) {
    std::string text;
    Sink sink([&](std::string_view part) { text += part; });
    write_svg(view, {.leaf_first = is_leaf_first()}, sink);
    sink.flush();
    return text;
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
  Texts before_;
  Texts after_;
};
INSTANTIATE_TEST_SUITE_P(Seeds, LayoutProperty, testing::Range(0, 6));

TEST_P(LayoutProperty, RectanglesFitInTheirParentWithoutOverlap) {
  const Layout layout =
      compute_layout(compare_lines(before_, after_), {.leaf_first = is_leaf_first()});
  std::vector<ValuePair> child_sums(layout.boxes.size());
  std::vector<double> row_ends(layout.row_count);
  EXPECT_TRUE(std::ranges::any_of(layout.boxes, &Box::is_collapsed));
  for (BoxId id = 1; id < layout.boxes.size(); ++id) {
    const Box& box = layout.boxes[id];
    const Box& parent = layout.boxes[box.parent];
    child_sums[box.parent] += box.total;
    ASSERT_LE(child_sums[box.parent].before, parent.total.before);
    ASSERT_LE(child_sums[box.parent].after, parent.total.after);
    if (box.is_collapsed) continue;
    ASSERT_GE(box.extent.offset, std::max(parent.extent.offset, row_ends[box.row]));
    row_ends[box.row] = box.extent.get_end();
    ASSERT_LE(box.extent.get_end(), parent.extent.get_end());
    ASSERT_GE(box.increase_band.offset, box.extent.offset);
    ASSERT_LE(box.decrease_band.get_end(), box.extent.get_end());
  }
}

TEST_P(LayoutProperty, LineOrderDoesNotMatter) {
  const std::string expected = render_svg(compare_lines(before_, after_));
  std::ranges::shuffle(before_, random_);
  std::ranges::shuffle(after_, random_);
  EXPECT_TRUE(expected == render_svg(compare_lines(before_, after_)));
}

TEST_P(LayoutProperty, SwappingTheInputsSwapsRedAndBlue) {
  const auto swapped = index_boxes_by_path(compare_lines(after_, before_));
  double increase = 0;
  for (const auto& [path, box] : index_boxes_by_path(compare_lines(before_, after_))) {
    const Shade& other = swapped.at(path).total_shade;
    ASSERT_EQ(box.total_shade, (Shade{other.decrease, other.increase, -other.tint})) << path;
    increase += box.total_shade.increase;
  }
  EXPECT_GT(increase, 0);
}

TEST_P(LayoutProperty, EqualSidesHaveNoColour) {
  for (const auto& [path, box] : index_boxes_by_path(compare_lines(before_, before_)))
    ASSERT_EQ(box.total_shade, Shade{}) << path;
}

TEST_P(LayoutProperty, ElidingChangesNoTotal) {
  const auto all = index_boxes_by_path(compare_lines(before_, after_));
  const auto remaining = index_boxes_by_path(compare_lines(before_, after_, {.elide_percent = 20}));
  EXPECT_LT(remaining.size(), all.size());
  EXPECT_GT(remaining.size(), 1);
  for (const auto& [path, box] : remaining) {
    ASSERT_EQ(std::pair(box.total.before, box.total.after),
              std::pair(all.at(path).total.before, all.at(path).total.after));
  }
}

TEST(Layout, DrawsThePathToANarrowCauseWithinItsLimit) {
  std::string same;
  for (int i = 0; i < 500; ++i) same += "main;wide" + std::to_string(i) + " 401\n";
  const ComparisonView view = compare_pair(same + "main;a;b;thin 1\n", same + "main;a;b;thin 90\n");
  const Layout layout = compute_layout(view, {.max_drawn_count = 20});
  EXPECT_EQ(layout.boxes.size(), 20);
  EXPECT_EQ(view.frame(layout.boxes[layout.cause_boxes.at(0)].frame).text, "thin");
}

}  // namespace flamediff::test

#include "flamediff/base/text.h"
#include "flamediff/view/summary.h"
#include "simulation.h"

namespace flamediff::test {

class CostShifts : public SimulationTest {
 protected:
  /// Compares the baseline plus `before` with the baseline plus `after`.
  ComparisonView compare_edit(const MeanCounts& before, const MeanCounts& after) {
    return compare_means(override_counts(make_baseline(), before),
                         override_counts(make_baseline(), after));
  }

  static Texts list_shifts(const ComparisonView& view) {
    Texts shifts;
    for (const ShiftEntry& shift : view.shifts)
      shifts.push_back(fmt::format("{} {} {}", get_name(shift.kind), shift.from, shift.to));
    return shifts;
  }

  void expect_only_shift(const MeanCounts& before, const MeanCounts& after,
                         const std::string& expected) {
    const ComparisonView view = compare_edit(before, after);
    EXPECT_THAT(list_cause_names(view), IsEmpty()) << expected;
    EXPECT_THAT(list_shifts(view), ElementsAre(expected));
    EXPECT_EQ(get_gate(view).status, GateStatus::kPass) << expected;
  }
};

TEST_F(CostShifts, EachRefactoringIsOneShiftAndNoCause) {
  expect_only_shift({{"main;p;old", 1000}}, {{"main;p;new", 1000}}, "renamed old new");
  expect_only_shift({{"main;p;a::run;c", 1000}}, {{"main;p;b::run;c", 1000}},
                    "moved a::run b::run");
  expect_only_shift({{"main;p", 1000}}, {{"main;p", 400}, {"main;p;part", 600}},
                    "extracted p part");
  expect_only_shift({{"main;p;f", 1000}}, {{"main;p", 1000}}, "inlined f p");
  expect_only_shift({{"main;p;c", 1000}}, {{"main;p;w;c", 1000}}, "wrapped c w");
}

TEST_F(CostShifts, AnInlinedMutuallyRecursiveFunctionIsNoCause) {
  const ComparisonView view = compare_edit(
      {{"main;visit;body;visit", 800}, {"main;visit;body", 200}}, {{"main;body", 1000}});
  EXPECT_THAT(list_cause_names(view), IsEmpty());
}

TEST_F(CostShifts, AJitThatInlinesSometimesIsNoCause) {
  expect_only_shift({{"main;p", 100}, {"main;p;f", 900}}, {{"main;p", 800}, {"main;p;f", 200}},
                    "inlined f p");
}

TEST_F(CostShifts, ARenamedFunctionIsOneFrame) {
  EXPECT_THAT(format_rows(compare_edit({{"main;old;c", 1000}}, {{"main;new;c", 1000}})),
              HasSubstr("main;old → new;c "));
}

TEST_F(CostShifts, AReplacementWithOtherCalleesStaysTwoCauses) {
  const ComparisonView view = compare_edit({{"main;xml;escape", 500}, {"main;xml;indent", 500}},
                                           {{"main;csv;quote", 500}, {"main;csv;join", 500}});
  EXPECT_THAT(list_cause_names(view), UnorderedElementsAre("-xml", "+csv"));
  EXPECT_THAT(view.shifts, IsEmpty());
}

TEST_F(CostShifts, EqualSelfCostsDoNotMakeAReplacementARename) {
  const ComparisonView view = compare_edit({{"main;tree", 80}, {"main;tree;erase", 20}},
                                           {{"main;hash", 80}, {"main;hash;rehash", 20}});
  EXPECT_THAT(list_cause_names(view), UnorderedElementsAre("-tree", "+hash"));
}

TEST_F(CostShifts, ANewSubtreeIsOneCause) {
  Texts after;
  for (const double own_cost : {100.0, 900.0, 2000.0})
    after.push_back(draw_run(
        override_counts(make_baseline(), {{"main;outer", own_cost}, {"main;outer;inner", 1000}})));
  EXPECT_THAT(list_cause_names(compare_runs(draw_runs(make_baseline(), 3), after)),
              ElementsAre("+outer"));
}

TEST_F(CostShifts, ARegressionIsFoundUnderAWrapperAndARename) {
  const ComparisonView wrapped = compare_edit({{"main;p;c", 1000}}, {{"main;p;w;c", 2500}});
  EXPECT_THAT(list_cause_names(wrapped), ElementsAre("+c"));
  EXPECT_THAT(list_shifts(wrapped), ElementsAre("wrapped c w"));
  const ComparisonView renamed = compare_edit({{"main;old", 100}, {"main;old;c", 500}},
                                              {{"main;new", 1600}, {"main;new;c", 500}});
  EXPECT_THAT(list_cause_names(renamed), ElementsAre("+old → new"));
  EXPECT_NEAR(get_gate(renamed).added.value, 1500.0 / 10600, 0.01);
}

TEST_F(CostShifts, ExactCountsShiftToo) {
  const ComparisonView view =
      compare_pair("m;p 1000\nm;q 900\n", "m;p 400\nm;p;part 600\nm;q 900\n", {.sample_weight = 0});
  EXPECT_THAT(list_cause_names(view), IsEmpty());
  EXPECT_THAT(list_shifts(view), ElementsAre("extracted p part"));
}

TEST_F(CostShifts, ACausePrintsItsOwnFigures) {
  const ComparisonView view =
      compare_edit({{"main;p;c", 200}, {"main;p;d", 100}, {"main;p", 100}},
                   {{"main;p;c", 3200}, {"main;p;d", 300}, {"main;p", 300}});
  ASSERT_THAT(list_cause_names(view), ElementsAre("+c", "+p"));
  EXPECT_NEAR(view.get_own_amounts(view.causes[1]).after, 3800, 150);
  EXPECT_NEAR(view.causes[1].added.value, 400.0 / 10400, 0.01);
}

}  // namespace flamediff::test

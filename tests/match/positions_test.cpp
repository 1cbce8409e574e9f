#include <algorithm>
#include <random>

#include "match_support.h"

namespace flamediff::match_test {
namespace {

/// The stacks whose value differs between the sides.
std::vector<std::string> find_changed_stacks(const Profile& profile) {
  std::vector<std::string> stacks;
  for (const auto& [stack, values] : sum_stacks(profile)) {
    if (values.before != values.after) stacks.push_back(stack);
  }
  return stacks;
}

}  // namespace

TEST(MatchPositions, PairsLambdasThatMoved) {
  EXPECT_EQ(match_rows("m;<lambda> (a.py:10) 1\nm;<lambda> (a.py:20) 9\n",
                       "m;<lambda> (a.py:13) 1\nm;<lambda> (a.py:23) 9\n"),
            "m;<lambda> (a.py:13) 1 1\nm;<lambda> (a.py:23) 9 9\n");
}

TEST(MatchPositions, PairsLambdasByPositionWhenOneIsAdded) {
  EXPECT_EQ(
      match_rows("m;<lambda> (a.py:20) 9\n", "m;<lambda> (a.py:5) 9\nm;<lambda> (a.py:20) 30\n"),
      "m;<lambda> (a.py:20) 9 30\nm;<lambda> (a.py:5) 0 9\n");
}

TEST(MatchPositions, SeparatesMethodsWithOneName) {
  EXPECT_EQ(match_rows("JS:~run a.js:3:6 1\nJS:*run a.js:3:6 2\nJS:*run a.js:9:6 7\n",
                       "JS:*run a.js:4:6 3\nJS:*run a.js:10:6 7\n"),
            "run a.js:10:6 7 7\nrun a.js:4:6 3 3\n");
}

TEST(MatchPositions, PairsJvmLambdasByTheirCalleesWhenNumbersCollide) {
  for (const std::string after : {"m;A$$Lambda$2.run;f 5\nm;A$$Lambda$3.run;g 5\n",
                                  "m;A$$Lambda$2.run;f 5\nm;A$$Lambda$1.run;g 5\n"}) {
    EXPECT_EQ(match_rows("m;A$$Lambda$1.run;f 5\nm;A$$Lambda$2.run;g 5\n", after),
              "m;A$$Lambda.run #1;f 5 5\nm;A$$Lambda.run #2;g 5 5\n");
  }
}

TEST(MatchPositions, PairsJvmLambdaClassesByTheirRenumberedBodies) {
  EXPECT_THAT(find_changed_stacks(merge_runs(
                  {"m;A$$Lambda$1.run;A.lambda$f$0 5\nm;A$$Lambda$2.run;A.lambda$f$1 5\n"},
                  {"m;A$$Lambda$8.run;A.lambda$f$3 5\nm;A$$Lambda$9.run;A.lambda$f$2 5\n"})),
              IsEmpty());
}

TEST(MatchPositions, AlignsSequenceNumbersOfEveryCompiler) {
  for (const std::string pattern : {"main.run.func{}",
                                    "example.com/a.(*T).Run.func{}.1",
                                    "main.run.gowrap{}",
                                    "main.run-range{}",
                                    "main.init.{}",
                                    "run()::{{lambda(int)#{}}}::operator()(int) const",
                                    "run()::$_{}::operator()()",
                                    "run()::'lambda{}'()::operator()()",
                                    "run::<lambda_{}>::operator()",
                                    "run._omp_fn.{}",
                                    "run() [clone ._omp_fn.{}]",
                                    ".omp_outlined..{}",
                                    "A.lambda$run${}",
                                    "a/A${}.run",
                                    "A.run$lambda-{}",
                                    "A.$anonfun$run${}",
                                    "app$run$fn__{}.invoke",
                                    "app::run::{{closure#{}}}",
                                    "app::{{impl#{}}}::run",
                                    "A+<>c.<Run>b__3_{}()",
                                    "A+<Run>d__{}.MoveNext()",
                                    "closure #{} in run()",
                                    "__run_block_invoke_{}",
                                    "a:-run/1-fun-{}-/1",
                                    "camlApp.fun_{}",
                                    "f<(lambda at a.cpp:{}:3)>",
                                    "{{closure:a.php:{}}}",
                                    "wasm-function[{}]"}) {
    const auto format_row = [&](int number, std::string_view callee) {
      return fmt::format("m;{};{} 100\n", fmt::format(fmt::runtime(pattern), number), callee);
    };
    const std::string after =
        format_row(1, "inserted") + format_row(2, "parse") + format_row(3, "draw");
    EXPECT_THAT(
        find_changed_stacks(merge_runs({format_row(1, "parse") + format_row(2, "draw")}, {after})),
        ElementsAre(testing::EndsWith(";inserted")))
        << pattern;
  }
}

TEST(MatchPositions, AlignsAnUnnumberedFirstLambda) {
  EXPECT_EQ(match_rows("m;f::'lambda'();g 5\n", "m;f::'lambda0'();g 5\n"),
            "m;f::'lambda0'();g 5 5\n");
}

TEST(MatchPositions, KeepsTheNumberOfAClosureThatChanged) {
  EXPECT_EQ(match_rows("m;a.f.func1 100\nm;a.f.func2 200\n", "m;a.f.func1 200\nm;a.f.func2 100\n"),
            "m;a.f.func1 100 200\nm;a.f.func2 200 100\n");
  EXPECT_EQ(match_rows("m;a.f.func1;g 5\n", "m;a.f.func1;h 5\n"),
            "m;a.f.func1;g 5 0\nm;a.f.func1;h 0 5\n");
}

TEST(MatchPositions, SeparatesClosuresWithDifferentNumbersAndCallees) {
  EXPECT_EQ(match_rows("m;a.f.func1;g 5\n", "m;a.f.func2;h 5\n"),
            "m;a.f.func1;g 5 0\nm;a.f.func2;h 0 5\n");
}

TEST(MatchPositions, SeparatesARemovedClosureFromTheOneWithItsNumber) {
  EXPECT_EQ(match_rows("m;a.f.func1;g 5\nm;a.f.func2;h 5\n", "m;a.f.func1;h 5\n"),
            "m;a.f.func1 #2;g 5 0\nm;a.f.func1;h 5 5\n");
}

TEST(MatchPositions, SeparatesRareClosuresOfOneBuild) {
  EXPECT_EQ(format_rows(merge_runs({}, {"m 999\nm;a.f.func1 1\n", "m 999\nm;a.f.func2 1\n"})),
            "m 0 1998\nm;a.f.func1 0 1\nm;a.f.func2 0 1\n");
}

TEST(MatchPositions, AlignsTwoBuildsOnOneSide) {
  EXPECT_EQ(
      format_rows(merge_runs({"m;a.f.func1;g 1\n", "m;a.f.func2;g 2\n"}, {"m;a.f.func3;g 4\n"})),
      "m;a.f.func3;g 3 4\n");
}

TEST(MatchPositions, SeparatesSymbolsThatDifferOnlyInTheirHash) {
  const auto format_row = [](char digit, int count) {
    return fmt::format("m;f::{{{{closure}}}}::h{} {}\n", std::string(16, digit), count);
  };
  const std::string before = format_row('1', 100) + format_row('2', 200);
  EXPECT_EQ(match_rows(before, format_row('1', 200) + format_row('2', 100)),
            "m;f::{{closure}} #1 100 200\nm;f::{{closure}} #2 200 100\n");
  EXPECT_EQ(match_rows(before, format_row('3', 210) + format_row('4', 90)),
            "m;f::{{closure}} #1 100 90\nm;f::{{closure}} #2 200 210\n");
}

TEST(MatchPositions, PairsTheColumnsOfOneFile) {
  const std::string rows =
      "m;f::h1111111111111111 5 0\nm;f::h2222222222222222 0 6\nm;f::h3333333333333333 7 8\n"
      "m;a.b.func1;g 1 0\nm;a.b.func2;g 0 2\n"
      "m;c.d.func1;g 9 0\nm;c.d.func2;g 0 9\nm;c.d.func2;h 9 0\nm;c.d.func3;h 0 9\n";
  std::vector<Profile> profiles;
  apply_frame_rules(
      profiles.emplace_back(read_profile(open_bytes("in", rows), {.columns = Columns::kTwo})), {});
  EXPECT_EQ(format_rows(match_and_merge(std::move(profiles))),
            "m;a.b.func2;g 1 2\n"
            "m;c.d.func1;g 9 0\nm;c.d.func2;g 0 9\nm;c.d.func2;h 9 0\nm;c.d.func3;h 0 9\n"
            "m;f #1 7 8\nm;f #2 5 6\n");
}

TEST(MatchPositions, PairsThousandsOfFunctions) {
  for (const std::string pattern : {"(anonymous) a.js:{}:1", "a.f.func{}", "f::h{:016}"}) {
    std::string before;
    std::string after;
    for (int index = 1; index <= 1500; ++index) {
      const auto format_row = [&](int position) {
        return fmt::format("m;c{0};{1};f{0} 1\n", index,
                           fmt::format(fmt::runtime(pattern), position));
      };
      before += format_row(10 * index);
      const bool is_hash = pattern.starts_with("f::h");  // A new hash keeps no order.
      after += format_row(10 * (is_hash ? index * 700 % 1501 : index) + 3);
    }
    EXPECT_THAT(find_changed_stacks(merge_runs({before}, {after})), IsEmpty()) << pattern;
  }
}

TEST(MatchPositions, RandomEditsChangeOnlyTheEditedClosures) {
  std::mt19937 generator(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::string before = "m 1\n";
    std::string after = before;
    std::vector<std::string> edited_callees;
    for (int index = 0, old_number = 0, new_number = 0; index < 12; ++index) {
      const auto edit = generator() % 6;  // 0 removes the closure, and 1 inserts it.
      const auto count = 1 + generator() % 100;
      if (edit != 1) before += fmt::format("m;a.f.func{};g{} {}\n", ++old_number, index, count);
      if (edit != 0) after += fmt::format("m;a.f.func{};g{} {}\n", ++new_number, index, count);
      if (edit < 2) edited_callees.push_back(fmt::format("g{}", index));
    }
    std::vector<std::string> changed_callees = find_changed_stacks(merge_runs({before}, {after}));
    for (std::string& stack : changed_callees) stack.erase(0, stack.rfind(';') + 1);
    EXPECT_THAT(changed_callees, testing::UnorderedElementsAreArray(edited_callees))
        << before << after;
  }
}

}  // namespace flamediff::match_test

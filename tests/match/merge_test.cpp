#include "match_support.h"

namespace flamediff::match_test {

TEST(MatchFrames, LeavesProfilesUnchanged) {
  std::vector<Profile> profiles;
  profiles.push_back(parse_run("m;<lambda> (a.py:10) 1\n", Side::kBefore));
  profiles.push_back(parse_run("m;<lambda> (a.py:13) 1\n", Side::kAfter));
  const FrameMapping mapping = match_frames(profiles, {});
  const FrameId function = mapping.targets_by_profile[0][1].function;
  EXPECT_EQ(mapping.targets_by_profile[1][1].function, function);
  EXPECT_EQ(mapping.functions[function].text, "<lambda> (a.py:13)");
  EXPECT_EQ(profiles[0].frames[1].text, "<lambda> (a.py)");
  EXPECT_EQ(profiles[0].frames[1].position.line, 10);
}

TEST(MergeProfiles, KeepsRunDataAndDiagnostics) {
  std::vector<Profile> profiles;
  profiles.push_back(parse_run("a;b 1\n", Side::kBefore));
  profiles.push_back(parse_run("c;b 1\n", Side::kAfter));
  profiles[0].warnings = {"first", "shared"};
  profiles[0].is_incomplete = profiles[0].has_estimated_paths = true;
  profiles[1].warnings = {"shared", "second"};
  profiles[1].notes = {"note"};
  profiles[1].runs[0].pair_index = 7;
  profiles[1].runs[0].line_values.push_back({.frame = 0, .line = 12, .value = 1});

  const Profile merged = match_and_merge(std::move(profiles));
  EXPECT_THAT(merged.warnings, ElementsAre("first", "shared", "second"));
  EXPECT_THAT(merged.notes, ElementsAre("note"));
  EXPECT_TRUE(merged.is_incomplete);
  EXPECT_TRUE(merged.has_estimated_paths);
  EXPECT_EQ(merged.runs[1].pair_index, 7);
  ASSERT_EQ(merged.runs[1].line_values.size(), 1);
  EXPECT_EQ(merged.frames[merged.runs[1].line_values[0].frame].text, "c");
}

TEST(MergeProfiles, KeepsThreadRoleOfRoots) {
  const Profile merged = merge_runs({"[io tid=1];f 1\n"}, {"[io tid=2];f 1\n"});
  const std::vector<FrameId> path = merged.tree.get_path(merged.runs[1].stacks[0].node);
  ASSERT_THAT(path, SizeIs(2));
  EXPECT_EQ(merged.frames[path[0]].role, Role::kThread);
  EXPECT_EQ(merged.frames[path[1]].role, Role::kFunction);
}

TEST(MergeProfiles, RawNamesKeepAustinIdsAndLines) {
  const std::string austin = "# austin: 3.7.0\nP42;T0:43;a.py:f:12 5\n";
  EXPECT_EQ(format_rows(merge_runs({}, {austin}, {.raw = true})), "P42;T0:43;a.py:f:12 0 5\n");
  EXPECT_EQ(format_rows(merge_runs({}, {austin})), "a.py:f 0 5\n");
}

}  // namespace flamediff::match_test

#include "match_support.h"

namespace flamediff::match_test {
namespace {

struct LocatedFunction {
  std::string_view name;
  std::string_view location;
  double value;
};

/// A flat profile whose locations are not in the text, as in perf and pprof files.
Profile make_located_profile(const std::vector<LocatedFunction>& functions, Side side) {
  Profile profile;
  Run& run = profile.runs.emplace_back(side);
  for (const auto& [name, location, value] : functions) {
    const auto frame = static_cast<FrameId>(profile.frames.size());
    profile.frames.push_back({.text = name, .name = name, .location = location});
    run.stacks.push_back({profile.tree.insert_child(kRoot, frame), value});
  }
  apply_frame_rules(profile, {});
  return profile;
}

Profile merge_located(const std::vector<LocatedFunction>& before,
                      const std::vector<LocatedFunction>& after) {
  std::vector<Profile> profiles;
  profiles.push_back(make_located_profile(before, Side::kBefore));
  profiles.push_back(make_located_profile(after, Side::kAfter));
  return match_and_merge(std::move(profiles));
}

}  // namespace

TEST(MatchFiles, JoinsTwoCheckouts) {
  EXPECT_EQ(match_rows("m (/ci/a/x.py:1);f (/ci/a/lib/y.py:2) 1\ng (/ci/a/z.py:1) 4\n",
                       "m (/ci/b/x.py:2);f (/ci/b/lib/y.py:2) 2\n"),
            "g (/ci/b/z.py) 4 0\nm (/ci/b/x.py);f (/ci/b/lib/y.py) 1 2\n");
  EXPECT_EQ(
      match_rows("m (/a/m.py:1);f (/a/json/u.py:1) 1\n", "m (/a/m.py:1);f (/a/xml/u.py:1) 2\n"),
      "m (/a/m.py);f (/a/json/u.py) 1 0\nm (/a/m.py);f (/a/xml/u.py) 0 2\n");
}

TEST(MatchFiles, JoinsPathsThatDifferInAToken) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"/a/gems/rack-2.2.9/r.rb", "/a/gems/rack-3.0.11/r.rb"},
      {"/a/lib/python3.11/r.py", "/a/lib/python3.12/r.py"},
      {"/a/main.3f2a9c1b.js", "/a/main.77e0d4aa.js"},
      {"/a/index-BxK3_d-q.js", "/a/index-D9fZpLmA.js"},
      {"http://localhost:41231/r.js?v=1", "http://localhost:38077/r.js?v=2"},
      {"/a/ipykernel_4120/2871934.py", "/a/ipykernel_5270/99120345.py"},
      {"/a/3f2504e0-4f89-11d3-9a0c-0305e82c3301.so", "/a/9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d.so"},
      {"libz.so.1.2.13", "libz.so.1.3"},
  };
  for (const auto& [before, after] : cases) {
    const Profile merged = merge_runs({fmt::format("m (/a/m.py:1);f ({}:1) 1\n", before)},
                                      {fmt::format("m (/a/m.py:1);f ({}:1) 2\n", after)});
    EXPECT_EQ(format_rows(merged), fmt::format("m (/a/m.py);f ({}) 1 2\n", after));
    EXPECT_THAT(merged.renamed_files, IsEmpty());
  }
  EXPECT_EQ(match_rows("m;[libz.so.1.2] 1\n", "m;[libz.so.1.3] 2\n"), "m;[libz.so.1.3] 1 2\n");
}

TEST(MatchFiles, SeparatesTwoHashedFilesOfOneRun) {
  const std::string rows = "f (chunk-3f2a9c1b.js:1) 1\nf (chunk-77e0d4aa.js:1) 2\n";
  EXPECT_EQ(match_rows(rows, rows), "f (chunk-3f2a9c1b.js) 1 1\nf (chunk-77e0d4aa.js) 2 2\n");
}

TEST(MatchFiles, JoinsAndReportsARenamedFile) {
  const Profile merged = merge_runs({"m;lex (a.cjs:1);scan (a.cjs:2) 1\nm;removed (a.cjs:3);g 2\n"},
                                    {"m;lex (b.mjs:1);scan (b.mjs:2) 3\nm;added (b.mjs:3);h 4\n"});
  EXPECT_EQ(format_rows(merged),
            "m;added (b.mjs);h 0 4\nm;lex (b.mjs);scan (b.mjs) 1 3\nm;removed (b.mjs);g 2 0\n");
  ASSERT_THAT(merged.renamed_files, SizeIs(1));
  EXPECT_EQ(merged.renamed_files[0].before, "a.cjs");
  EXPECT_EQ(merged.renamed_files[0].after, "b.mjs");
  std::vector<std::string_view> names;
  for (const FrameId id : merged.renamed_files[0].functions)
    names.push_back(merged.frames[id].name);
  EXPECT_THAT(names, UnorderedElementsAre("lex", "scan"));
}

TEST(MatchFiles, JoinsMinifiedNamesInARenamedFile) {
  const auto format_run = [](std::string_view file, std::string_view outer,
                             std::string_view inner) {
    return fmt::format("r;m;{1} ({0});{2} ({0});lex ({0});scan ({0});emit ({0}) 5\n", file, outer,
                       inner);
  };
  const Profile merged =
      merge_runs({format_run("a.js", "render", "parse")}, {format_run("b.js", "$", "Gn")});
  EXPECT_EQ(format_rows(merged),
            "r;m;render → $ (b.js);parse → Gn (b.js);lex (b.js);scan (b.js);emit (b.js) 5 5\n");
  ASSERT_THAT(merged.renamed_files, SizeIs(1));
  EXPECT_THAT(merged.renamed_files[0].functions, SizeIs(5));
}

TEST(MatchFiles, SeparatesFilesWithFewCommonNames) {
  const Profile merged = merge_runs({"<module> (a.py:1);__init__ (a.py:1);f (a.py:2) 1\n"},
                                    {"<module> (b.py:1);__init__ (b.py:1);g (b.py:2) 1\n"});
  EXPECT_THAT(merged.renamed_files, IsEmpty());
  EXPECT_THAT(sum_stacks(merged), SizeIs(2));
}

TEST(MatchLocations, SeparateOneNameInTwoModules) {
  EXPECT_EQ(format_rows(merge_located({{"init", "/a/x.so", 1}, {"init", "/a/y.so", 2}},
                                      {{"init", "/a/y.so", 3}})),
            "init (x.so) 1 0\ninit (y.so) 2 3\n");
  EXPECT_EQ(format_rows(merge_located({{"memcpy", "libc.so.6", 1}}, {{"memcpy", "[kernel]", 2}})),
            "memcpy 1 0\nmemcpy_[k] 0 2\n");
  EXPECT_EQ(format_rows(merge_located({{"(anonymous)", "a.js", 1}}, {{"(anonymous)", "b.js", 2}})),
            "(anonymous) (a.js) 1 0\n(anonymous) (b.js) 0 2\n");
  EXPECT_EQ(format_rows(merge_located({{"f", "a.js", 1}, {"g", "b.js", 2}}, {{"f", "b.js", 3}})),
            "f (a.js) 1 0\nf (b.js) 0 3\ng 2 0\n");
}

TEST(MatchLocations, JoinAFunctionThatMoved) {
  EXPECT_EQ(format_rows(merge_located({{"main", "old", 1}}, {{"main", "new", 2}})), "main 1 2\n");
  EXPECT_EQ(
      format_rows(merge_located({{"p.F", "a.go", 1}, {"p.G", "b.go", 2}}, {{"p.F", "b.go", 3}})),
      "p.F 1 3\np.G 2 0\n");
}

TEST(MatchLocations, FollowARenamedModule) {
  const auto list_functions = [](std::string_view module, std::string_view unresolved) {
    return std::vector<LocatedFunction>{
        {"f", module, 1}, {"g", module, 2}, {"f", "libc.so.6", 3}, {unresolved, module, 4}};
  };
  EXPECT_EQ(
      format_rows(merge_located(list_functions("old", "[old]"), list_functions("new", "[new]"))),
      "[new] 4 4\nf (libc.so.6) 3 3\nf (new) 1 1\ng 2 2\n");
}

}  // namespace flamediff::match_test

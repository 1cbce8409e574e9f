#include "match_support.h"

namespace flamediff::match_test {

TEST(MatchRoots, JoinsAndReportsTwoBinaries) {
  const Profile merged = merge_runs({"app-old;main;f 1\n"}, {"app-new;main;f 2\n"});
  EXPECT_EQ(format_rows(merged), "app-old → app-new;main;f 1 2\n");
  ASSERT_THAT(merged.renamed_files, SizeIs(1));
  const RenamedFile& renamed = merged.renamed_files[0];
  EXPECT_EQ(renamed.before, "app-old");
  EXPECT_EQ(renamed.after, "app-new");
  ASSERT_THAT(renamed.functions, SizeIs(1));
  EXPECT_EQ(merged.frames[renamed.functions[0]].text, "app-old → app-new");
  EXPECT_EQ(merged.frames[renamed.functions[0]].role, Role::kThread);
}

TEST(MatchRoots, SeparatesBinariesWithDifferentCallees) {
  EXPECT_EQ(match_rows("gzip;deflate 1\n", "sort;compare 2\n"),
            "gzip;deflate 1 0\nsort;compare 0 2\n");
}

TEST(MatchRoots, DropsProcessIdsButKeepsNumberedNames) {
  EXPECT_EQ(match_rows("app-12;f 1\napp-13;f 2\n", "app-77;f 5\n"), "app;f 3 5\n");
  EXPECT_EQ(match_rows("sha-256;f 1\nsha-512;f 2\n", "sha-256;f 3\nsha-512;f 4\n"),
            "sha-256;f 1 3\nsha-512;f 2 4\n");
  EXPECT_EQ(match_rows("sha-256;f 1\nsha-512;f 2\n", "sha-256;f 3\n"),
            "sha-256;f 1 3\nsha-512;f 2 0\n");
}

TEST(ThreadPools, MergeTheThreadsOfOnePool) {
  const std::vector<std::array<std::string, 3>> cases{
      {"[pool-1-thread-1 tid=7]", "[pool-1-thread-12 tid=8]", "[pool-1-thread-*]"},
      {"Thread-100", "Thread-205", "Thread-*"},
      {"ForkJoinPool.commonPool-worker-1", "ForkJoinPool.commonPool-worker-7",
       "ForkJoinPool.commonPool-worker-*"},
      {"GC_Thread#0", "GC_Thread#3", "GC_Thread#*"},
      {"[C2 CompilerThread0 tid=1]", "[C2 CompilerThread1 tid=2]", "[C2 CompilerThread*]"},
      {"[io-1 tid=7]", "[io-2 tid=8]", "[io-*]"},
      {"thread (7): Thread-1 (serve)", "thread (8): Thread-9 (serve)", "thread: Thread-* (serve)"},
      {"kworker/u16:2", "kworker/u16:0", "kworker/u16:*"},
  };
  for (const auto& [first, second, pool] : cases) {
    EXPECT_EQ(match_rows(fmt::format("{};f 1\n{};f 5\n", first, second),
                         fmt::format("{};f 3\n{};f 3\n", first, second)),
              pool + ";f 6 6\n");
  }
}

TEST(ThreadPools, KeepDistinctPoolsAndCommands) {
  for (const std::string rows :
       {"pool-1-thread-1;f 1\npool-2-thread-1;g 1\n", "[sha-256 tid=1];f 1\n[sha-512 tid=2];f 1\n",
        "[C1 CompilerThread tid=1];f 1\n[C2 CompilerThread tid=2];f 1\n",
        "worker1;f 1\nworker2;f 1\n", "worker:loop/1;f 1\nworker:loop/2;f 1\n",
        "test-1;f 1\ntest-2;f 1\n", "m;worker-1 1\nm;worker-2 1\n"}) {
    EXPECT_THAT(sum_stacks(merge_runs({rows}, {rows})), SizeIs(2)) << rows;
  }
}

TEST(ThreadPools, MergePoolsThatWereRenumbered) {
  EXPECT_EQ(
      match_rows("[http-nio-41231-exec-1 tid=1];f 1\n", "[http-nio-38077-exec-2 tid=2];f 1\n"),
      "[http-nio-*-exec-*];f 1 1\n");
  EXPECT_EQ(match_rows("pool-1-thread-1;f 1\npool-2-thread-1;g 2\n",
                       "pool-2-thread-1;f 1\npool-3-thread-1;g 2\n"),
            "pool-*-thread-*;f 1 1\npool-*-thread-*;g 2 2\n");
}

}  // namespace flamediff::match_test

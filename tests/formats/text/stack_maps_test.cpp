#include <string>

#include "formats/profile_queries.h"
#include "support.h"

namespace flamediff::test {
namespace {

TEST(Bpftrace, ReadsKernelStackUserStackAndCommand) {
  const std::string text = read_data_file("formats/text/bpftrace.txt");
  EXPECT_EQ(sum_profile(read(text)), 59);
  EXPECT_THAT(format_rows(text), HasSubstr("spin;__libc_start_call_main;hash 31\n"));
  EXPECT_THAT(format_rows(text), HasSubstr(";main;__libc_read;entry_SYSCALL_64_after_hwframe;"
                                           "do_syscall_64;ksys_read;vfs_read;read_zero 18\n"));
}

TEST(Bpftrace, PutsTheKernelStackInnermostInEitherKeyOrder) {
  EXPECT_EQ(format_rows("@[app, 42, \n    f(int, int)+1\n    main+2\n, \n    vfs_read+3\n"
                        "    entry_SYSCALL_64+4\n]: 5\n"),
            "app;main;f(int, int);entry_SYSCALL_64;vfs_read 5\n");
}

TEST(Bpftrace, EachMapWithStacksIsAMetric) {
  const std::string text =
      "@by[app]: 9\n@h[app]: \n[0]  9 |@@@@|\n@k[]: 1\n@k[\n    a+1\n]: 2\n@n: 9\n"
      "@u[\n\t4011ce f+78 (/bin/app)\n]: 3\n@u[\n    [inlined] g@app.c:12\n    f+1@app.c:30\n]: "
      "4\n";
  EXPECT_EQ(format_rows(text), "[no stack] 1\na 2\n");
  const Profile user = read(text, {.metric = "u"});
  EXPECT_EQ(sum_function(user, "f"), 3);
  EXPECT_EQ(sum_line(user, "g", 12), 4);
  EXPECT_THAT(get_read_error(text, {.metric = "@by"}), HasSubstr("one of: @k, @u"));
}

TEST(Bpftrace, RejectsTruncatedEntriesAndHistograms) {
  EXPECT_THAT(get_read_error("@[\n    a\n]: 1\n@[\n    b\n"),
              HasSubstr("in:5: the file is cut off"));
  EXPECT_THAT(get_read_error("@[\n    a\n@[\n    b\n]: 1\n"),
              HasSubstr("in:3: expected the `]: VALUE`"));
  EXPECT_THAT(get_read_error("@[\n    a\n]: \n[0] 1 |@|\n"), HasSubstr("in:3: map @ must hold"));
}

TEST(Bpftrace, AFullMapIsIncomplete) {
  std::string text;
  for (int i = 1; i < 4096; ++i) text += "@[\n    a\n]: 1\n";
  EXPECT_FALSE(read(text).is_incomplete);
  EXPECT_TRUE(read(text + "@[\n    a\n]: 1\n").is_incomplete);
}

TEST(Dtrace, ReadsStacksWithAndWithoutKeys) {
  EXPECT_EQ(format_rows(read_data_file("formats/text/dtrace.txt")),
            "app;app`main;app`Lexer::next(int) 30\n"
            "app;app`main;libc.so.1`__read;unix`sys_syscall;genunix`read 12\n");
  EXPECT_EQ(format_rows("             1234\n              a`f+0x1\n                3\n\n"
                        "              a`g\n  sh                 4\n"),
            "a`f 3\nsh;a`g 4\n");
}

TEST(Dtrace, NeverPresentsPartialOutputAsComplete) {
  EXPECT_THAT(get_read_error("  a`f\n  3\n\n  a`g\n"), HasSubstr("in:4: the file is cut off"));
  EXPECT_TRUE(read("dtrace: 7 aggregation drops on CPU 0\n  a`f\n  3\n").is_incomplete);
}

TEST(Dtrace, FoldedStacksWithBackticksStayFolded) {
  EXPECT_EQ(read("a`main;a`f 3\na`main 2\n 4\n").format, "folded stacks");
}

}  // namespace
}  // namespace flamediff::test

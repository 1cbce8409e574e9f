#include "match_support.h"

namespace flamediff::match_test {
namespace {

using RuleCases = std::vector<std::pair<std::string, std::string>>;

std::string normalize_stack(const std::string& stack) {
  return sum_stacks(merge_runs({}, {stack + " 1\n"})).begin()->first;
}

void expect_normalized(const RuleCases& cases) {
  for (const auto& [stack, expected] : cases) EXPECT_EQ(normalize_stack(stack), expected);
}

/// `function:line=value` for each line value of the last run.
std::vector<std::string> format_line_values(const Profile& profile) {
  std::vector<std::string> entries;
  for (const auto [frame, line, value] : profile.runs.back().line_values) {
    entries.push_back(fmt::format("{}:{}={}", profile.frames[frame].name, line, value));
  }
  return entries;
}

}  // namespace

TEST(FrameRules, DropProcessAndThreadIds) {
  expect_normalized({
      {"java-12/13;f", "java;f"},
      {"java-?/13;f", "java;f"},
      {":4120-4120/4121;f", "f"},
      {":4120;f", "f"},
      {"4120/4121;f", "f"},
      {"<0.83.0>;f", "f"},
      {"[main tid=123];f", "[main];f"},
      {"process 42:\"cmd\";thread (0x7F1): io;f", "process \"cmd\";thread: io;f"},
      {"tid:19;f", "f"},
      {"Thread_4120   DispatchQueue_1: main;f", "Thread DispatchQueue_1: main;f"},
      {"Process64 shop (5270) Args: ;(Non-Activities);Threads;Thread (5271);f",
       "Process64 shop;(Non-Activities);Threads;f"},
      {"Process64 shop (5270) (5270) Args: -v;f", "Process64 shop -v;f"},
      {"P42;T0:43;module:func:12;:GC:", "module:func;:GC:"},
  });
}

TEST(FrameRules, DropTiersAndOffsets) {
  expect_normalized({
      {"A.f_[j];A.g_[1];read_[k]", "A.f;A.g;read_[k]"},
      {"vfs_read+142;f+0x2e;g+0x2e/0x90;h + 12", "vfs_read;f;g;h"},
      {"JS:*fib /app/j.js:1:13;LazyCompile:~fib /app/j.js:1", "fib /app/j.js;fib /app/j.js"},
      {"JS:*'a j.js:1:1;JS:+'b j.js:2:1;JS:o*c j.js:3:1;JS:o+'open j.js:4:1",
       "a j.js;b j.js;c j.js;open j.js"},
      {"JS:^f node:internal/url:12:3", "f node:internal/url"},
      {"void [App] A::F(int32)[QuickJitted]", "void [App] A::F(int32)"},
      {"f.isra.26.part.1;g.llvm.123;h(int) (.__uniq.1.llvm.2);i() [clone .cold]", "f;g;h(int);i()"},
      {"f() [clone ._omp_fn.0]", "f() [clone ._omp_fn.0]"},
  });
}

TEST(FrameRules, MaskAddressesAndHashes) {
  expect_normalized({
      {"[libc.so.6 <7f12ab>];[perf-123.map]", "[libc.so.6];[perf.map]"},
      {"0x00007f12;I2C/C2I adapters(0xba)", "[unknown];I2C/C2I adapters"},
      {"m;0x7f8d9073e27c (libz.so.1.2.13)", "m;[unknown] (libz.so.1.2.13)"},
      {"native@7f786aa7a305:malloc:16", "native:malloc"},
      {"#<Class:0x000055d0c1a2b3c8>#find", "#<Class:0x...>#find"},
      {"job 3f2504e0-4f89-11d3-9a0c-0305e82c3301;f", "job ...;f"},
      {"e::main::hc2aaa9b4591a10c7;_ZN1e4main17hc2aaa9b4591a10c7E", "e::main;_ZN1e4mainE"},
      {"<app[1a2b3c4d5e6f7a8b]::A as core[c1f1a4ba060b9bf]::B>::f", "<app::A as core::B>::f"},
      {"_RNvCs15kBYyAo9fc_7mycrate7example", "_RNvC7mycrate7example"},
      {"_RNvMCs15kBYyAo9fc_1aNtB2_1T1f", "_RNvMC1aNtB_1T1f"},
      {"m;func@0x180008ce8", "m;func@0x..."},
      {"slices.Sort[go.shape.struct { A struct { B int } }]", "slices.Sort[go.shape.struct {...}]"},
      {"memcpy@@GLIBC_2.14;memcpy@plt", "memcpy;memcpy@plt"},
      {"_index_html_erb___2020303040405050606_11480 - a.erb:9", "_index_html_erb - a.erb"},
      {"block in _index_html_erb__202030304040505060_80 - a.erb",
       "block in _index_html_erb - a.erb"},
  });
}

TEST(FrameRules, MaskGeneratedJvmClasses) {
  expect_normalized({
      {"A$$Lambda$188/0x00007f60a413c208.run", "A$$Lambda.run"},
      {"A$$Lambda$2167.231900526.run", "A$$Lambda.run"},
      {"A$$Lambda.0x00007f60a413c208.run", "A$$Lambda.run"},
      {"A$$Lambda+0x00007f60/543846639.run", "A$$Lambda.run"},
      {"GeneratedMethodAccessor5.invoke;jdk.proxy1.$Proxy0.f",
       "GeneratedMethodAccessor.invoke;jdk.proxy.$Proxy.f"},
      {"A$$EnhancerBySpringCGLIB$$1a2b3c4d.f;A$$FastClassByGuice$$1234567.g",
       "A$$EnhancerBySpringCGLIB.f;A$$FastClassByGuice.g"},
      {"A$$EnhancerByCGLIB$$deadbeef.f", "A$$EnhancerByCGLIB.f"},
      {"A$HibernateProxy$xK3pQzab.f;A$ByteBuddy$QwErTyUi.f", "A$HibernateProxy.f;A$ByteBuddy.f"},
  });
}

TEST(FrameRules, DropPositionsInEverySpelling) {
  expect_normalized({
      {"f (a.py:12);g (b.py, line 3);h (line 4);i (c.py:5-9)", "f (a.py);g (b.py);h;i (c.py)"},
      {"a.py:C.f:381;<frozen runpy>:g:-1;<GC>", "a.py:C.f;<frozen runpy>:g;<GC>"},
      {"run - lib/a.rb:12;sleep [c function]", "run - lib/a.rb;sleep [c function]"},
      {"main.rs:14 - shop::main", "main.rs - shop::main"},
      {"app/Main.main:10_[0];A.f@42_[j];A.g:7@42", "app/Main.main;A.f;A.g"},
      {"A.f(A.java:42);g [b.cc:7];h@c.js:1:13", "A.f(A.java);g [b.cc];h@c.js"},
      {"ns::f:a.cc:12;g at b.go:3", "ns::f:a.cc;g at b.go"},
      {"a.py:12(f);b.rb:3:in 'g'", "a.py(f);b.rb:in 'g'"},
      {"main:10;parse:42", "main;parse"},
  });
}

TEST(FrameRules, KeepStableNames) {
  for (const std::string stack :
       {"sha-256;sha-512;worker1;md5", "main;tid:5;x-1/2", "net/http.(*Client).Do;main.func1",
        "P1;f", "operator+;operator++;tcp:port:80", "RegExp:a+1", "Cache.cold;a.part;ns::hash",
        "f(int) (anonymous namespace)", "1;2;3", "m;_[j]", "main;get;example.com:443;10.0.0.1:80",
        "crc_0x04C11DB7;_f@8;table[1234567890123]", "Processor (fast);thread_1000;Thread_1",
        "app.lua:12;app.lua:40", "f<(lambda at a.cpp:12:3)>"}) {
    EXPECT_EQ(normalize_stack(stack), stack);
  }
}

TEST(FrameRules, SplitNameFromLocation) {
  const Profile profile = parse_run(
      "a.py:C.f:3;g (b/c.py:4);h /x y/d.js:5:6;read_[k];e.rs:1 - i;j(E.java:2);f.py:3(k) 1\n",
      Side::kAfter);
  std::vector<std::string> parts;
  for (const Frame& frame : profile.frames) {
    parts.push_back(fmt::format("{}@{}", frame.name, frame.location));
  }
  EXPECT_THAT(parts, ElementsAre("C.f@a.py", "g@b/c.py", "h@/x y/d.js", "read@[kernel]", "i@e.rs",
                                 "j@E.java", "k@f.py"));
}

TEST(FrameRules, RecordTheLinesOfLeafFrames) {
  EXPECT_THAT(
      format_line_values(merge_runs(
          {}, {"m (a.py:1);f (a.py:7) 2\nm (a.py:2);f (a.py:7) 3\nm (a.py:1);f (a.py:9) 4\n"})),
      UnorderedElementsAre("f:7=5", "f:9=4"));
  EXPECT_THAT(format_line_values(merge_runs({}, {"# austin: 2.0\nP1;T2;a.py:f;L12 5\n"})),
              ElementsAre("f:12=5"));
}

TEST(FrameRules, RecordNoDefinitionOrOffsetAsALine) {
  EXPECT_THAT(format_line_values(merge_runs({}, {"f a.js:3:9 1\nA.g@4 1\nnative@7f00:h:16 1\n"})),
              IsEmpty());
}

TEST(FrameRules, RenameCanMergeNumberedClosures) {
  NameOptions options;
  options.renames.push_back({Pattern(R"(func\d+)", "--rename"), "closure"});
  EXPECT_EQ(format_rows(merge_runs({}, {"a.b.func1 1\na.b.func2 2\n"}, options)),
            "a.b.closure 0 3\n");
}

}  // namespace flamediff::match_test

#include <string>
#include <utility>

#include "support.h"

namespace flamediff::test {
namespace {

TEST(ConversionHints, NameProfilersThatAreNotRead) {
  const std::vector<std::pair<std::string, std::string>> hint_by_header{
      {"v 10400 3\nX ./app\nI 1000 5e26b8\n+ 1\n", "heaptrack_print -f in"},
      {"desc: (none)\ncmd: ./app\ntime_unit: i\nsnapshot=0\n", "--xtree-memory=full"},
      {"Weight\tSelf Weight\tSymbol Names\n4 s\t0 s\tf 1\n", "Instruments"},
      {"<?xml version=\"1.0\"?>\n<trace-query-result>", "inferno-collapse-xctrace in"},
      {R"({"version":1.2,"samples":9,"missed_samples":0})", "stackprof --stackcollapse in"},
      {"\x04\x08{\x0D:\x0Cversion", "stackprof --stackcollapse in"},
      {R"({"resourceProfiles":[]})", "OpenTelemetry"},
      {"\x0A\x19\x0A\x17\x0A\x15\x0A\x0Cservice.name\x12\x05\x0A\x03"
       "app",
       "OpenTelemetry"},
      {R"({"meta":{"version":27,"stackwalk":1},"threads":[]})", "raw Gecko profile"},
      {"\xDC\xDFJSLB\x01", "binary Firefox Profiler file"},
  };
  for (const auto& [header, hint] : hint_by_header)
    EXPECT_THAT(get_read_error(header), HasSubstr(hint));
}

}  // namespace
}  // namespace flamediff::test

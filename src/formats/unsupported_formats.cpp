#include "flamediff/formats/unsupported_formats.h"

#include <array>

#include "flamediff/base/error.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

using namespace std::string_view_literals;

struct UnsupportedFormat {
  std::string_view magic;
  std::string_view description;
  std::string_view remedy;  ///< FILE stands for the file's name.
  std::size_t offset = 0;
};

constexpr std::string_view kConvertLegacy =
    "convert it with: go tool pprof -proto PROGRAM FILE > profile.pb.gz";
constexpr std::string_view kUseTheProfile =
    "give the profile that it was drawn from, such as the output of: perf script > out.perf";

constexpr std::string_view kConvertStackprof =
    "record with raw: true, and convert it with: stackprof --stackcollapse FILE > out.folded";
constexpr std::string_view kConvertHeaptrack =
    "convert it with: heaptrack_print -f FILE -F out.folded --flamegraph-cost-type allocations";
constexpr std::string_view kReplaceOpenTelemetry =
    "have the profiler write pprof, JFR or folded stacks instead";

constexpr auto kUnsupportedFormats = std::to_array<UnsupportedFormat>({
    {"PK\3\4", "a zip archive", "extract it with: unzip FILE"},
    {"ustar\0"sv, "a tar archive", "extract it with: tar -xf FILE", 257},
    {"ustar  \0"sv, "a tar archive", "extract it with: tar -xf FILE", 257},
    {"\xFD"
     "7zXZ",
     "compressed with xz", "decompress it with: xz -dk FILE"},
    {"1AY&SY", "compressed with bzip2", "decompress it with: bzip2 -dk FILE", 4},
    {"\x04\x22\x4D\x18", "compressed with lz4", "decompress it with: lz4 -d FILE"},
    {"\x7F"
     "ELF",
     "a program, not a profile", "record one with: perf record -g FILE"},
    {"heap profile:", "a pprof file in the old text format", kConvertLegacy},
    {"--- contention", "a pprof file in the old text format", kConvertLegacy},
    {"--- heapz", "a pprof file in the old text format", kConvertLegacy},
    {"--- threadz", "a pprof file in the old text format", kConvertLegacy},
    {"--- mutex:", "a pprof file in the old text format", kConvertLegacy},
    {"goroutine profile:", "a pprof file in the old text format", kConvertLegacy},
    {"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"sv, "a gperftools profile", kConvertLegacy},
    {"threadcreate profile:", "a pprof file in the old text format", kConvertLegacy},
    {"\0\0\0\0\3\0\0\0"sv, "a gperftools profile", kConvertLegacy},
    {"\xDC\xDFJSLB", "a binary Firefox Profiler file", "save the profile as JSON instead"},
    {"\x04\x08{", "a Ruby Marshal file, as stackprof writes", kConvertStackprof},
    {"<?xml version=\"1.0\"?>\n<trace-query-result", "an export from Instruments",
     "convert it with: inferno-collapse-xctrace FILE > out.folded"},
    {"<?xml ", "an XML file", kUseTheProfile},
    {"<!DOCTYPE ", "an HTML page", kUseTheProfile},
    {"<!doctype ", "an HTML page", kUseTheProfile},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file with: git lfs pull"},
});

/// Text with no magic number. Much of it has lines that end in numbers, as folded stacks do.
constexpr auto kUnsupportedTexts = std::to_array<UnsupportedFormat>({
    {"Profile data file '", "the output of callgrind_annotate",
     "give the callgrind.out file that it was made from"},
    {" {\n  startTime = ", "the output of jfr print", "give the .jfr file that it was made from"},
    {"Analysis of sampling ", "the output of macOS's sample",
     "convert it with: inferno-collapse-sample FILE > out.folded"},
    {"Time and Allocation Profiling Report", "a GHC profile",
     "convert it with: inferno-collapse-ghcprof FILE > out.folded"},
    {"Level,Function Name,", "a Visual Studio call tree",
     "convert it with: inferno-collapse-vsprof FILE > out.folded"},
    {"Function Stack,CPU Time", "a VTune report",
     "convert it with: inferno-collapse-vtune FILE > out.folded"},
    {"\nI 1000 ", "a heaptrack recording", kConvertHeaptrack},  // The page size: 4 or 16 KiB.
    {"\nI 4000 ", "a heaptrack recording", kConvertHeaptrack},
    {"\ntime_unit: ", "a Massif file",
     "record with valgrind --tool=massif --xtree-memory=full, and read its xtmemory.kcg file "
     "with --metric totB"},
    {"Self Weight\t", "a call tree copied from Instruments",
     "open it in speedscope, and export it from there"},
    {"\"missed_samples\":", "a stackprof profile", kConvertStackprof},
    {"\"resourceProfiles\"", "an OpenTelemetry profile", kReplaceOpenTelemetry},
    {"\n\x0Cservice.name\x12", "an OpenTelemetry profile", kReplaceOpenTelemetry},
    {"v8-version,", "a V8 log", "record with node --cpu-prof instead of --prof"},
    {"Showing nodes accounting for ", "a report by pprof",
     "give the profile that it was made from"},
    {"PeriodType: ", "the output of pprof -raw", "give the profile that it was made from"},
    {"\n# TYPE ", "a page of Prometheus metrics", "give a profile, such as /debug/pprof/profile"},
    {"Full thread dump ", "a Java thread dump",
     "convert it with FlameGraph's: stackcollapse-jstack.pl FILE > out.folded"},
});

[[noreturn]] void throw_unsupported(const UnsupportedFormat& format, std::string_view file_name) {
  throw Error("{}: this is {}; {}", file_name, format.description,
              replace_all(format.remedy, "FILE", file_name));
}

}  // namespace

void reject_unsupported_format(const InputHeader& header, DetectionScore supported_score,
                               std::string_view file_name) {
  if (supported_score == DetectionScore::kMagicNumber) return;
  const std::string_view bytes = header.bytes;
  for (const UnsupportedFormat& format : kUnsupportedFormats) {
    if (bytes.size() >= format.offset && bytes.substr(format.offset).starts_with(format.magic)) {
      throw_unsupported(format, file_name);
    }
  }
  if (supported_score == DetectionScore::kStructure) return;
  constexpr std::size_t kSignatureBytes = 2048;
  const std::string first_lines = replace_all(bytes.substr(0, kSignatureBytes), "\r", "");
  for (const UnsupportedFormat& format : kUnsupportedTexts) {
    if (first_lines.contains(format.magic)) throw_unsupported(format, file_name);
  }
  if (supported_score != DetectionScore::kNone) return;
  if (header.json.has_path("meta.version") && header.json.has_path("meta.stackwalk")) {
    throw_unsupported(
        {"", "a raw Gecko profile", "open it at profiler.firefox.com, and download it from there"},
        file_name);
  }
  if (header.json.is_json()) {
    throw Error(
        "{}: this JSON is not a V8, Chrome, Firefox Profiler or speedscope file; if speedscope "
        "opens it, "
        "export it from there",
        file_name);
  }
  if (bytes.contains('\0')) {
    throw Error("{}: no stacks found: this is binary data, or UTF-16 with no byte order mark",
                file_name);
  }
  constexpr std::size_t kMaxQuotedColumns = 60;
  std::string_view text = first_lines;
  take_leading(text, [](char c) { return is_blank(c) || c == '\n'; });
  throw Error(
      "{}: unknown format, starting '{}'; convert it to folded stacks (lines such as 'main;parse "
      "12'), or name its format with --input-format",
      file_name, format_single_line(take_until(text, '\n'), kMaxQuotedColumns));
}

}  // namespace flamediff

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/profile_queries.h"
#include "support.h"

namespace flamediff::test {
namespace {

std::string encode_jfr_integers(std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (std::uint64_t value : values) {
    for (int i = 0; i < 8 && value >= 0x80; ++i, value >>= 7)
      bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }
  return bytes;
}

std::string encode_jfr_string(const std::string& text) {
  return encode_jfr_integers({3, text.size()}) + text;
}

/// The size is padded to four bytes, as the JDK does.
std::string encode_jfr_event(std::uint64_t type_id, const std::string& fields) {
  const std::string body = encode_jfr_integers({type_id}) + fields;
  const std::size_t size = body.size() + 4;
  return std::string{static_cast<char>(size | 0x80), static_cast<char>(size >> 7 | 0x80), '\x80',
                     0} +
         body;
}

/// A chunk with one stack trace, `App.main;App.work`, under the key -5.
struct SyntheticJfrChunk {
  enum TypeId : std::uint8_t {
    kLong = 20,
    kBoolean,
    kString,
    kSymbol,
    kClass,
    kMethod,
    kFrame,
    kTrace,
    kSample,
    kAllocation,
    kSetting,
    kDataLoss
  };
  struct Field {
    std::string name;
    TypeId type;
    std::string attribute;  ///< `constantPool`, `dimension` or empty.
  };
  struct Type {
    TypeId id;
    std::string name;
    std::vector<Field> fields;
  };
  static constexpr auto kTraceKey = static_cast<std::uint64_t>(-5);

  std::vector<Type> types{
      {kFrame,
       "jdk.types.StackFrame",
       {{"lineNumber", kLong}, {"method", kMethod, "constantPool"}}},
      {kLong, "long"},
      {kBoolean, "boolean"},
      {kString, "java.lang.String"},
      {kSymbol, "jdk.types.Symbol", {{"string", kString}}},
      {kClass, "java.lang.Class", {{"name", kSymbol, "constantPool"}}},
      {kMethod,
       "jdk.types.Method",
       {{"name", kSymbol, "constantPool"}, {"type", kClass, "constantPool"}}},
      {kTrace, "jdk.types.StackTrace", {{"truncated", kBoolean}, {"frames", kFrame, "dimension"}}},
      {kSample, "jdk.ExecutionSample", {{"stackTrace", kTrace, "constantPool"}}},
      {kAllocation,
       "jdk.ObjectAllocationSample",
       {{"weight", kLong}, {"stackTrace", kTrace, "constantPool"}}},
      {kSetting, "jdk.ActiveSetting", {{"id", kLong}, {"name", kString}, {"value", kString}}},
      {kDataLoss, "jdk.DataLoss", {{"amount", kLong}}}};
  std::string leaf_name = encode_jfr_string("work");
  std::uint64_t frame_count = 2;
  std::string events = encode_jfr_event(kSample, encode_jfr_integers({kTraceKey}));
  char state = 0;

  [[nodiscard]] std::string encode_metadata() const {
    std::vector<std::string> strings;
    const auto intern = [&](const std::string& text) -> std::uint64_t {
      if (!std::ranges::contains(strings, text)) strings.push_back(text);
      return std::ranges::find(strings, text) - strings.begin();
    };
    std::string tree =
        encode_jfr_integers({intern("root"), 0, 1, intern("metadata"), 0, types.size()});
    for (const Type& type : types) {
      tree +=
          encode_jfr_integers({intern("class"), 2, intern("id"), intern(std::to_string(type.id)),
                               intern("name"), intern(type.name), type.fields.size()});
      for (const Field& field : type.fields) {
        tree += encode_jfr_integers({intern("field"), 3, intern("name"), intern(field.name),
                                     intern("class"), intern(std::to_string(field.type)),
                                     intern(field.attribute),
                                     intern(field.attribute == "dimension" ? "1" : "true"), 0});
      }
    }
    std::string fields = encode_jfr_integers({0, 0, 0, strings.size()});
    for (const std::string& text : strings) fields += encode_jfr_string(text);
    return encode_jfr_event(0, fields + tree);
  }

  [[nodiscard]] std::string encode_chunk() const {
    constexpr std::uint64_t kUnknownLine = 0xFFFFFFFF;
    const std::string checkpoint = encode_jfr_event(
        1,
        encode_jfr_integers({0, 0, 0, 0, 5, kString, 1, 9}) + encode_jfr_string("pooled") +
            encode_jfr_integers({kSymbol, 3, 1}) + encode_jfr_string("App") + "\2" +
            encode_jfr_string("main") + "\3" + leaf_name +
            encode_jfr_integers(
                {kClass, 1,           1, 1, kMethod,      2, 1, 2, 1, 2, 3, 1, kTrace, 1, kTraceKey,
                 0,      frame_count, 7, 2, kUnknownLine, 1}));
    const std::string metadata = encode_metadata();
    const std::uint64_t metadata_position = 68 + events.size() + checkpoint.size();
    std::string header("FLR\0\0\2\0\1", 8);
    for (const std::uint64_t value : {metadata_position + metadata.size(), 68 + events.size(),
                                      metadata_position, 0UL, 0UL, 0UL, 1'000'000'000UL}) {
      for (int shift = 56; shift >= 0; shift -= 8) header += static_cast<char>(value >> shift);
    }
    return header + std::string{state, 0, 0, 3} + events + checkpoint + metadata;
  }
};

// The expected values of the recordings are from `jfr print --json` and async-profiler's converter.

TEST(Jfr, ReadsJdkExecutionSamplesAsCounts) {
  const Profile profile = read(read_data_file("formats/binary/jdk25.jfr.zst"));
  EXPECT_EQ(profile.metric, "cpu");
  EXPECT_EQ(sum_profile(profile), 73);
  EXPECT_EQ(sum_function(profile, "Work.hash"), 55);
  EXPECT_EQ(sum_function(profile, "java.util.Arrays.copyOf"), 12);
  EXPECT_EQ(sum_line(profile, "Work.hash", 9), 55);
  EXPECT_EQ(profile.runs[0].get_sample_weight(), 1);
  EXPECT_FALSE(profile.interval);
  EXPECT_EQ(sum_function(profile, kTruncatedRootName, true), 13);
  EXPECT_THAT(profile.notes, testing::Contains(HasSubstr("17.8% of in is in truncated stacks")));
}

TEST(Jfr, SelectsMetrics) {
  const std::string jdk = read_data_file("formats/binary/jdk25.jfr.zst");
  EXPECT_EQ(sum_profile(read(jdk, {.metric = "cpu-time"})), 440e6);
  EXPECT_EQ(sum_profile(read(jdk, {.metric = "alloc"})), 417'777'144);
  EXPECT_THAT(get_read_error(jdk, {.metric = "wall"}), HasSubstr("one of: cpu, cpu-time, alloc"));

  const std::string async_profiler = read_data_file("formats/binary/async-profiler.jfr");
  const Profile cpu = read(async_profiler);
  EXPECT_EQ(sum_profile(cpu), 26);
  EXPECT_EQ(sum_function(cpu, "Work.hash"), 16);
  EXPECT_THAT(format_rows(async_profiler), HasSubstr(";do_user_addr_fault_[k] 1\n"));
  EXPECT_EQ(sum_profile(read(async_profiler, {.metric = "wall"})), 350);
  EXPECT_EQ(sum_profile(read(async_profiler, {.metric = "alloc"})), 184'549'376);
}

TEST(Jfr, DecodesEveryStringEncoding) {
  const auto get_rows = [](const std::string& leaf_name) {
    return format_rows(SyntheticJfrChunk{.leaf_name = leaf_name}.encode_chunk());
  };
  EXPECT_EQ(get_rows(encode_jfr_string("work")), "App.main;App.work 1\n");
  EXPECT_EQ(get_rows("\2\x09"), "App.main;App.pooled 1\n");
  EXPECT_EQ(get_rows(encode_jfr_integers({4, 3, 0xE9, 0xD835, 0xDC65})), "App.main;App.é𝑥 1\n");
  EXPECT_EQ(get_rows("\5\1\xE9"), "App.main;App.é 1\n");
}

TEST(Jfr, WeighsUnequalAllocationSamplesInTheNoiseModel) {
  SyntheticJfrChunk chunk{.events = ""};
  for (const std::uint64_t weight : {100, 100, 800}) {
    chunk.events += encode_jfr_event(SyntheticJfrChunk::kAllocation,
                                     encode_jfr_integers({weight, SyntheticJfrChunk::kTraceKey}));
  }
  const Profile allocations = read(chunk.encode_chunk());
  EXPECT_EQ(allocations.unit.name, "bytes");
  EXPECT_EQ(allocations.runs[0].get_sample_weight(), 660);  // The sum of squares over the sum.

  // A later chunk decides the default metric too.
  const std::string both = chunk.encode_chunk() + SyntheticJfrChunk().encode_chunk();
  EXPECT_EQ(format_rows(both), "App.main;App.work 1\n");
  EXPECT_EQ(format_rows(both + both, {.metric = "alloc"}), "App.main;App.work 2000\n");
}

TEST(Jfr, NeverPresentsAPartialRecordingAsComplete) {
  const std::string chunk = SyntheticJfrChunk().encode_chunk();
  EXPECT_FALSE(read(chunk + chunk).is_incomplete);
  for (std::size_t size = 4; size < chunk.size(); size += 7) {
    EXPECT_THAT(get_read_error(chunk.substr(0, size)), HasSubstr("in: byte 0: the JFR chunk"));
    const Profile profile = read(chunk + chunk.substr(0, size));
    EXPECT_TRUE(profile.is_incomplete);
    EXPECT_THAT(profile.warnings, ElementsAre(HasSubstr("byte " + std::to_string(chunk.size()))));
  }
  EXPECT_TRUE(read(SyntheticJfrChunk{.state = 1}.encode_chunk()).is_incomplete);
  SyntheticJfrChunk lossy;
  lossy.events += encode_jfr_event(SyntheticJfrChunk::kDataLoss, std::string(1, 64));
  EXPECT_THAT(read(lossy.encode_chunk()).warnings, ElementsAre(HasSubstr("dropped 64 bytes")));
}

TEST(Jfr, RejectsCorruptSizesAndTypes) {
  EXPECT_THAT(get_read_error(SyntheticJfrChunk{.frame_count = 1UL << 40}.encode_chunk()),
              HasSubstr("expected 1099511627776 more bytes"));
  EXPECT_THAT(get_read_error(SyntheticJfrChunk{.events = std::string(1, 0)}.encode_chunk()),
              HasSubstr("byte 69: the JFR file is corrupt: an event has size 0"));
  EXPECT_THAT(get_read_error(SyntheticJfrChunk().encode_chunk().replace(8, 1, "\1")),
              HasSubstr("the limit is 2 GiB"));
  EXPECT_THAT(get_read_error(SyntheticJfrChunk{.events = ""}.encode_chunk()),
              HasSubstr("has no CPU"));
  SyntheticJfrChunk recursive;
  recursive.types[0].fields[0].type = SyntheticJfrChunk::kFrame;
  EXPECT_THAT(get_read_error(recursive.encode_chunk()), HasSubstr("recursive"));
}

// The file is small enough to be a fuzzing seed.
TEST(Jfr, ReadsAMinimalRecording) {
  EXPECT_EQ(format_rows(read_data_file("formats/binary/minimal.jfr")), "App.main;App.work 1\n");
}

TEST(Jfr, ReportsTheRequestedPeriod) {
  EXPECT_EQ(read(read_data_file("formats/binary/minimal.jfr")).requested_period, 10e6);
  const std::string async_profiler = read_data_file("formats/binary/async-profiler.jfr");
  EXPECT_EQ(read(async_profiler).requested_period, 10e6);
  EXPECT_EQ(read(async_profiler, {.metric = "wall"}).requested_period, 50e6);
}

}  // namespace
}  // namespace flamediff::test

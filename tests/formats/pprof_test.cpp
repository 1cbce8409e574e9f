#include <protozero/pbf_writer.hpp>

#include "support.h"

namespace flamediff::test {
namespace {

/// Writes a profile in which each sample has one location under `main`.
class PprofWriter {
 public:
  explicit PprofWriter(const std::vector<std::pair<std::string, std::string>>& sample_types) {
    add_string("");
    for (const auto& [type, unit] : sample_types)
      add_message(1, {{1, add_string(type)}, {2, add_string(unit)}});
    add_location("main", 1);
  }

  /// An empty `function` gives an unsymbolized location.
  void add_sample(const std::string& function, const std::vector<std::int64_t>& values,
                  std::uint64_t line = 0) {
    const std::uint64_t location = add_location(function, line);
    protozero::pbf_writer profile(bytes_);
    protozero::pbf_writer sample(profile, 2);
    sample.add_uint64(1, location);
    sample.add_uint64(1, 1);
    sample.add_packed_int64(2, values.begin(), values.end());
  }

  void add_string_field(unsigned field, const std::string& text) {
    const std::uint64_t index = add_string(text);
    protozero::pbf_writer(bytes_).add_uint64(field, index);
  }

  [[nodiscard]] const std::string& get_bytes() const { return bytes_; }

 private:
  using Integers = std::vector<std::pair<unsigned, std::uint64_t>>;

  static std::string encode_integers(const Integers& integers) {
    std::string bytes;
    for (const auto& [field, value] : integers)
      protozero::pbf_writer(bytes).add_uint64(field, value);
    return bytes;
  }

  void add_message(unsigned field, const Integers& integers) {
    protozero::pbf_writer(bytes_).add_message(field, encode_integers(integers));
  }

  std::uint64_t add_string(const std::string& text) {
    protozero::pbf_writer(bytes_).add_string(6, text);
    return string_count_++;
  }

  std::uint64_t add_location(const std::string& function, std::uint64_t line) {
    const std::uint64_t id = ++location_count_;
    std::string location = encode_integers({{1, id}});
    if (!function.empty()) {
      add_message(5, {{1, id}, {2, add_string(function)}});
      protozero::pbf_writer(location).add_message(4, encode_integers({{1, id}, {2, line}}));
    }
    protozero::pbf_writer(bytes_).add_message(4, location);
    return id;
  }

  std::string bytes_;
  std::uint64_t string_count_ = 0;
  std::uint64_t location_count_ = 0;
};

}  // namespace

TEST(Pprof, ResolvesInliningMappingsAndDroppedFrames) {
  const std::string bytes = read_data_file("formats/inlined.pb");
  EXPECT_EQ(format_rows(bytes), "main 20\nmain;[libz.so] 10\nmain;work;inlined 30\n");
  EXPECT_EQ(read(bytes).runs[0].sampling, SamplingModel(SampleWeight{10}));
  EXPECT_EQ(format_rows(bytes, {.metric = "samples"}),
            "main 2\nmain;[libz.so] 1\nmain;work;inlined 3\n");
  EXPECT_THAT(get_read_error(bytes, {.metric = "x"}), HasSubstr("samples, cpu"));
  EXPECT_THAT(get_read_error(bytes.substr(0, 40)), HasSubstr("in: byte "));
}

TEST(Pprof, TakesTheFirstCountAsTheNumberOfSamples) {
  PprofWriter writer({{"ticks", "count"}, {"cycles", "count"}});
  writer.add_sample("f", {5, 5000});
  EXPECT_EQ(read(writer.get_bytes()).runs[0].sampling, SamplingModel(SampleWeight{1000}));
}

TEST(Pprof, DoesNotTakeHeapObjectsAsSamples) {
  PprofWriter writer({{"alloc_objects", "count"}, {"alloc_space", "bytes"}});
  writer.add_sample("f", {32768, 524288});
  EXPECT_EQ(read(writer.get_bytes()).runs[0].sampling, SamplingModel(UnknownWeight{}));
}

TEST(Pprof, DividesContentionsByTheSamplingRate) {
  PprofWriter writer({{"contentions", "count"}, {"delay", "nanoseconds"}});
  for (const std::int64_t count : {200, 300, 700}) writer.add_sample("f", {count, count * 5});
  EXPECT_EQ(read(writer.get_bytes()).runs[0].sampling, SamplingModel(SampleWeight{500}));
}

TEST(Pprof, MatchesDropFramesWithoutParameterLists) {
  PprofWriter writer({{"samples", "count"}});
  writer.add_sample("operator new(unsigned long)", {1});
  writer.add_sample("(anonymous namespace)::F::operator()(int)", {2});
  writer.add_sample("keep", {4});
  writer.add_string_field(7, R"(operator new|.*::operator\(\))");
  EXPECT_EQ(format_rows(writer.get_bytes()), "main 3\nmain;keep 4\n");
}

TEST(Pprof, ListsTheSampleTypesWithDataIfTheDefaultHasNone) {
  PprofWriter writer({{"alloc_space", "bytes"}, {"inuse_space", "bytes"}});
  writer.add_sample("f", {64, 0});
  EXPECT_THAT(get_read_error(writer.get_bytes()), HasSubstr("--metric: alloc_space"));
}

TEST(Pprof, IsIncompleteIfMostCostIsUnsymbolized) {
  PprofWriter writer({{"samples", "count"}});
  writer.add_sample("f", {10});
  writer.add_sample("", {5});
  EXPECT_FALSE(read(writer.get_bytes()).is_incomplete);
  writer.add_sample("", {50});
  EXPECT_TRUE(read(writer.get_bytes()).is_incomplete);
}

TEST(Pprof, SumsSelfCostByLine) {
  PprofWriter writer({{"samples", "count"}});
  for (const std::uint64_t line : {7, 9, 7}) writer.add_sample("f", {10}, line);
  const Profile profile = read(writer.get_bytes());
  EXPECT_THAT(
      std::vector(std::from_range, profile.runs[0].line_values),
      ElementsAre(testing::FieldsAre(testing::_, 7, 20), testing::FieldsAre(testing::_, 9, 10)));
}

}  // namespace flamediff::test

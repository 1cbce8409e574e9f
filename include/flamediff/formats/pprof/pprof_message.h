#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

// The parts of pprof's profile.proto that we use. Names are indices into `strings`.

namespace flamediff::pprof {

/// The message is valid protobuf, but not a valid Profile.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ValueType {
  std::uint64_t type = 0;
  std::uint64_t unit = 0;
};

struct Sample {
  std::vector<std::uint64_t> location_ids;  ///< Leaf first.
  std::vector<std::int64_t> values;
  std::vector<std::uint64_t> label_keys;
};

struct Line {
  std::uint64_t function = 0;
  std::uint64_t line = 0;
};

struct Location {
  std::uint64_t id = 0;
  std::uint64_t mapping = 0;
  /// A range of `Tables::lines`, innermost first; several if calls were inlined.
  std::size_t first_line = 0;
  std::size_t line_count = 0;
};

struct Function {
  std::uint64_t id = 0;
  std::uint64_t name = 0;
  std::uint64_t system_name = 0;
  std::uint64_t file = 0;
  std::uint64_t start_line = 0;
};

struct Mapping {
  std::uint64_t id = 0;
  std::uint64_t file = 0;
};

/// All but the samples, which are too many to keep and may come before what they refer to.
struct Tables {
  std::vector<ValueType> sample_types;
  std::vector<Mapping> mappings;
  std::vector<Location> locations;
  std::vector<Line> lines;
  std::vector<Function> functions;
  std::vector<std::string_view> strings;
  std::uint64_t drop_frames = 0;
  std::uint64_t keep_frames = 0;
  std::uint64_t default_sample_type = 0;
  ValueType period_type;
  std::int64_t period = 0;

  [[nodiscard]] std::string_view get_string(std::uint64_t index) const {
    if (index >= strings.size()) throw FormatError("a name is missing, so it may be cut off");
    return strings[index];
  }
};

/// Walks the fields of a Profile message. Throws protozero::exception if they are malformed.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] Tables read_tables();

  /// Fills `sample` with the next one, and returns whether there was one.
  bool read_sample(Sample& sample);

  /// Where the field that was read last begins.
  [[nodiscard]] std::size_t get_offset() const { return offset_; }

 private:
  std::string_view bytes_;
  std::size_t offset_ = 0;
  std::size_t next_sample_offset_ = 0;
};

}  // namespace flamediff::pprof

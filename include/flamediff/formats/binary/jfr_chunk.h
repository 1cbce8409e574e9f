#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "flamediff/formats/binary/byte_reader.h"

// The self-describing layer of JFR: the types in a chunk's metadata, and its constant pools.

namespace flamediff {

/// Reads seven bits a byte, low bits first. A ninth byte contributes all eight bits.
inline std::uint64_t read_jfr_integer(ByteReader& reader) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 56; shift += 7) {
    const std::uint8_t byte = reader.read_byte();
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return value | std::uint64_t{reader.read_byte()} << 56;
}

/// Reads an event's size, advances past the event, and returns a cursor at its type id.
ByteReader read_jfr_event(ByteReader& reader);

enum class JfrEncoding : std::uint8_t { kInteger, kByte, kFloat, kDouble, kString, kCompound };

struct JfrType;

struct JfrField {
  std::string_view name;
  const JfrType* type = nullptr;
  bool is_pool_key = false;
  bool is_array = false;
};

struct JfrType {
  std::uint64_t id = 0;
  std::string_view name;
  JfrEncoding encoding = JfrEncoding::kCompound;
  std::vector<JfrField> fields;
  /// The constant pool: maps a key to the position of its value in the chunk.
  std::unordered_map<std::uint64_t, std::size_t> value_positions;
};

/// Decodes values of a compound type, and returns some of their fields by name.
class JfrRecordReader {
 public:
  static constexpr std::size_t kMaxFieldCount = 4;
  /// For each requested field: an integer or a pool key, or the position of a string or array.
  /// Zero if the type has no such field.
  using Values = std::array<std::uint64_t, kMaxFieldCount>;

  /// `type` is null if the chunk does not declare it; then every value is zero.
  JfrRecordReader(const JfrType* type, std::initializer_list<std::string_view> field_names);

  Values read_record(ByteReader& reader) const;

  /// Reads the value for `key` in the type's constant pool, if it has one.
  [[nodiscard]] std::optional<Values> read_constant(const ByteReader& chunk,
                                                    std::uint64_t key) const;

 private:
  const JfrType* type_;
  std::vector<std::uint8_t> output_indices_;  ///< By field; kMaxFieldCount if not requested.
};

/// One chunk's types and constant pools. Ids and field order differ between writers.
class JfrChunk {
 public:
  /// Parses the metadata event. `bytes` spans the whole chunk.
  JfrChunk(const ByteReader& bytes, std::uint64_t metadata_position);
  JfrChunk(const JfrChunk&) = delete;
  JfrChunk& operator=(const JfrChunk&) = delete;

  [[nodiscard]] const ByteReader& get_bytes() const { return bytes_; }

  /// Returns null if the chunk does not declare the type.
  [[nodiscard]] const JfrType* find_type(std::string_view name) const;

  /// Indexes the pools of a checkpoint event. `reader` is past the event's type id.
  void index_checkpoint(ByteReader& reader);

  /// Returns the string at `position` as UTF-8. Requires every checkpoint to be indexed.
  [[nodiscard]] std::string read_string(std::uint64_t position) const;

  /// Returns the string field `field_name` of every constant of a type, by key.
  [[nodiscard]] std::unordered_map<std::uint64_t, std::string> read_enumeration(
      std::string_view type_name, std::string_view field_name) const;

 private:
  void parse_element(ByteReader& reader, JfrType* parent_type, int depth);
  JfrType& intern_type(std::uint64_t id);

  ByteReader bytes_;
  std::vector<std::string> metadata_strings_;
  std::unordered_map<std::uint64_t, JfrType> types_;
  const JfrType* string_type_ = nullptr;
};

}  // namespace flamediff

#include "flamediff/formats/binary/jfr_chunk.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <iterator>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

/// Limits the nesting of metadata elements and of inline values. Real files use at most 5.
constexpr int kMaxJfrNesting = 32;

enum JfrStringTag : std::uint8_t {
  kNullString,
  kEmptyString,
  kPooledString,
  kUtf8String,
  kUtf16String,
  kLatin1String
};

JfrEncoding get_jfr_encoding(std::string_view type_name) {
  if (type_name == "long" || type_name == "int" || type_name == "short" || type_name == "char") {
    return JfrEncoding::kInteger;
  }
  if (type_name == "boolean" || type_name == "byte") return JfrEncoding::kByte;
  if (type_name == "float") return JfrEncoding::kFloat;
  if (type_name == "double") return JfrEncoding::kDouble;
  return type_name == "java.lang.String" ? JfrEncoding::kString : JfrEncoding::kCompound;
}

/// Reads the element count of a sequence in which every element has at least one byte.
std::uint64_t read_jfr_count(ByteReader& reader) {
  const std::uint64_t count = read_jfr_integer(reader);
  reader.require_bytes(count);
  return count;
}

std::string decode_utf16_units(ByteReader& reader) {
  std::u16string units;
  for (std::uint64_t count = read_jfr_count(reader); count > 0; --count) {
    units.push_back(static_cast<char16_t>(read_jfr_integer(reader)));
  }
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::invalid_utf16&) {
    text += "\uFFFD";  // Java strings may have unpaired surrogates.
  }
  return text;
}

/// Returns an empty string for a reference to the string pool.
std::string read_inline_string(ByteReader& reader) {
  std::string text;
  switch (const std::uint8_t tag = reader.read_byte()) {
    case kPooledString:
      read_jfr_integer(reader);
      [[fallthrough]];
    case kNullString:
    case kEmptyString:
      return text;
    case kUtf8String:
      return std::string(reader.read_bytes(read_jfr_integer(reader)));
    case kUtf16String:
      return decode_utf16_units(reader);
    case kLatin1String:
      for (const char byte : reader.read_bytes(read_jfr_integer(reader))) {
        utf8::append(static_cast<std::uint8_t>(byte), std::back_inserter(text));
      }
      return text;
    default:
      throw reader.make_error(fmt::format("the JFR file is corrupt: unknown string tag {}", tag));
  }
}

std::uint64_t read_jfr_field(ByteReader& reader, const JfrField& field, int depth);

/// Returns an integer's value, or the position of any other value.
std::uint64_t read_jfr_value(ByteReader& reader, const JfrType& type, int depth) {
  const std::size_t position = reader.get_position();
  switch (type.encoding) {
    case JfrEncoding::kInteger:
      return read_jfr_integer(reader);
    case JfrEncoding::kByte:
      return reader.read_byte();
    case JfrEncoding::kFloat:
    case JfrEncoding::kDouble:
      reader.read_bytes(type.encoding == JfrEncoding::kFloat ? 4 : 8);
      break;
    case JfrEncoding::kString:
      read_inline_string(reader);
      break;
    case JfrEncoding::kCompound:
      // Every value must consume a byte, so that decoding time is linear in the file size.
      if (type.fields.empty() || depth > kMaxJfrNesting) {
        throw reader.make_error(fmt::format(
            "the JFR file is corrupt: type {} is undeclared, empty or recursive", type.id));
      }
      for (const JfrField& field : type.fields) read_jfr_field(reader, field, depth + 1);
  }
  return position;
}

std::uint64_t read_jfr_field(ByteReader& reader, const JfrField& field, int depth) {
  const auto read_element = [&] {
    return field.is_pool_key || field.type->encoding == JfrEncoding::kInteger
               ? read_jfr_integer(reader)
               : read_jfr_value(reader, *field.type, depth);
  };
  if (!field.is_array) return read_element();
  const std::size_t position = reader.get_position();
  for (std::uint64_t count = read_jfr_count(reader); count > 0; --count) read_element();
  return position;
}

}  // namespace

ByteReader read_jfr_event(ByteReader& reader) {
  const std::size_t start = reader.get_position();
  const std::uint64_t size = read_jfr_integer(reader);
  const std::size_t size_field_bytes = reader.get_position() - start;
  if (size <= size_field_bytes) {
    throw reader.make_error(fmt::format("the JFR file is corrupt: an event has size {}", size));
  }
  return reader.read_block(size - size_field_bytes);
}

JfrRecordReader::JfrRecordReader(const JfrType* type,
                                 std::initializer_list<std::string_view> field_names)
    : type_(type) {
  if (type == nullptr) return;
  for (const JfrField& field : type->fields) {
    const auto* const name = std::ranges::find(field_names, field.name);
    output_indices_.push_back(name == field_names.end() ? kMaxFieldCount
                                                        : name - field_names.begin());
  }
}

JfrRecordReader::Values JfrRecordReader::read_record(ByteReader& reader) const {
  Values values{};
  for (std::size_t i = 0; i < output_indices_.size(); ++i) {
    const std::uint64_t value = read_jfr_field(reader, type_->fields[i], 0);
    if (output_indices_[i] < kMaxFieldCount) values[output_indices_[i]] = value;
  }
  return values;
}

std::optional<JfrRecordReader::Values> JfrRecordReader::read_constant(const ByteReader& chunk,
                                                                      std::uint64_t key) const {
  if (type_ == nullptr) return std::nullopt;
  const auto entry = type_->value_positions.find(key);
  if (entry == type_->value_positions.end()) return std::nullopt;
  ByteReader reader = chunk.seek_to(entry->second);
  return read_record(reader);
}

JfrChunk::JfrChunk(const ByteReader& bytes, std::uint64_t metadata_position) : bytes_(bytes) {
  ByteReader cursor = bytes.seek_to(metadata_position);
  ByteReader reader = read_jfr_event(cursor);
  if (read_jfr_integer(reader) != 0) {
    throw reader.make_error("the JFR file is corrupt: expected the metadata event");
  }
  for (int i = 0; i < 3; ++i) read_jfr_integer(reader);  // Start time, duration, metadata id.
  for (std::uint64_t count = read_jfr_count(reader); count > 0; --count) {
    metadata_strings_.push_back(read_inline_string(reader));
  }
  parse_element(reader, nullptr, 0);
  string_type_ = find_type("java.lang.String");
}

JfrType& JfrChunk::intern_type(std::uint64_t id) {
  JfrType& type = types_[id];
  type.id = id;
  return type;
}

void JfrChunk::parse_element(ByteReader& reader, JfrType* parent_type, int depth) {
  const auto read_indexed_string = [&]() -> std::string_view {
    const std::uint64_t index = read_jfr_integer(reader);
    if (index < metadata_strings_.size()) return metadata_strings_[index];
    throw reader.make_error(
        fmt::format("the JFR file is corrupt: metadata string {} is undefined", index));
  };
  if (depth > kMaxJfrNesting) {
    throw reader.make_error(
        fmt::format("the JFR metadata nests more than {} deep, the limit", kMaxJfrNesting));
  }
  const std::string_view tag = read_indexed_string();
  JfrField field;
  std::uint64_t type_id = 0;
  for (std::uint64_t count = read_jfr_count(reader); count > 0; --count) {
    const std::string_view key = read_indexed_string();
    const std::string_view value = read_indexed_string();
    if (key == "name") field.name = value;
    if (key == (tag == "class" ? "id" : "class")) type_id = parse_digits(value);
    if (key == "constantPool") field.is_pool_key = value == "true";
    if (key == "dimension") field.is_array = value == "1";
  }
  JfrType* const type = tag == "class" ? &intern_type(type_id) : nullptr;
  if (type != nullptr) {
    type->name = field.name;
    type->encoding = get_jfr_encoding(field.name);
  } else if (tag == "field" && parent_type != nullptr) {
    field.type = &intern_type(type_id);
    parent_type->fields.push_back(field);
  }
  for (std::uint64_t count = read_jfr_count(reader); count > 0; --count) {
    parse_element(reader, type, depth + 1);
  }
}

const JfrType* JfrChunk::find_type(std::string_view name) const {
  const auto entry = std::ranges::find(types_, name, [](auto& pair) { return pair.second.name; });
  return entry == types_.end() ? nullptr : &entry->second;
}

void JfrChunk::index_checkpoint(ByteReader& reader) {
  // Start time, duration, distance to the previous checkpoint, flags.
  for (int i = 0; i < 3; ++i) read_jfr_integer(reader);
  reader.read_byte();
  for (std::uint64_t pool_count = read_jfr_count(reader); pool_count > 0; --pool_count) {
    JfrType& type = intern_type(read_jfr_integer(reader));
    for (std::uint64_t count = read_jfr_count(reader); count > 0; --count) {
      const std::uint64_t key = read_jfr_integer(reader);
      type.value_positions.try_emplace(key, reader.get_position());
      read_jfr_value(reader, type, 0);
    }
  }
}

std::string JfrChunk::read_string(std::uint64_t position) const {
  if (position == 0) return {};  // The type has no such field.
  ByteReader reader = bytes_.seek_to(position);
  if (ByteReader reference = reader;
      reference.read_byte() == kPooledString && string_type_ != nullptr) {
    const auto entry = string_type_->value_positions.find(read_jfr_integer(reference));
    if (entry != string_type_->value_positions.end()) reader = bytes_.seek_to(entry->second);
  }
  return read_inline_string(reader);
}

std::unordered_map<std::uint64_t, std::string> JfrChunk::read_enumeration(
    std::string_view type_name, std::string_view field_name) const {
  std::unordered_map<std::uint64_t, std::string> names;
  const JfrType* const type = find_type(type_name);
  if (type == nullptr) return names;
  const JfrRecordReader record_reader(type, {field_name});
  for (const auto& [key, position] : type->value_positions) {
    ByteReader reader = bytes_.seek_to(position);
    names.emplace(key, read_string(record_reader.read_record(reader)[0]));
  }
  return names;
}

}  // namespace flamediff

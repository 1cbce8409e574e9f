#include "flamediff/formats/pprof/pprof_message.h"

#include <protozero/pbf_reader.hpp>

#include <initializer_list>
#include <utility>

namespace flamediff::pprof {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

enum ProfileField : std::uint8_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kStringTable = 6,
  kDropFrames = 7,
  kKeepFrames = 8,
  kPeriodType = 11,
  kPeriod = 12,
  kDefaultSampleType = 14,
};

// protozero only asserts the wire type, so a corrupt file has to be caught here.

std::uint64_t get_integer(pbf_reader& field) {
  if (field.wire_type() != pbf_wire_type::varint)
    throw protozero::unknown_pbf_wire_type_exception();
  return field.get_uint64();
}

protozero::data_view get_bytes(pbf_reader& field) {
  if (field.wire_type() != pbf_wire_type::length_delimited) {
    throw protozero::unknown_pbf_wire_type_exception();
  }
  return field.get_view();
}

/// Repeated integers come packed or one by one.
template <typename Integer>
void append_integers(pbf_reader& field, std::vector<Integer>& values) {
  if (field.wire_type() != pbf_wire_type::length_delimited) {
    return values.push_back(static_cast<Integer>(get_integer(field)));
  }
  const protozero::data_view packed = field.get_view();
  const char* const end = packed.data() + packed.size();
  const std::size_t old_size = values.size();
  values.resize(old_size + packed.size());
  Integer* value = values.data() + old_size;
  for (const char* position = packed.data(); position != end; ++value) {
    // Most location ids take two bytes, and protozero inlines only the case of one.
    if (end - position >= 2 && position[0] < 0 && position[1] >= 0) {
      *value = static_cast<Integer>((position[0] & 0x7F) | position[1] << 7);
      position += 2;
    } else {
      *value = static_cast<Integer>(protozero::decode_varint(&position, end));
    }
  }
  values.resize(static_cast<std::size_t>(value - values.data()));
}

/// Reads the integers with the given field numbers from the message in `field`.
void get_integers(pbf_reader& field,
                  std::initializer_list<std::pair<unsigned, std::uint64_t*>> targets) {
  for (pbf_reader message(get_bytes(field)); message.next();) {
    std::uint64_t* target = nullptr;
    for (const auto& [number, destination] : targets) {
      if (number == message.tag()) target = destination;
    }
    if (target != nullptr) {
      *target = get_integer(message);
    } else {
      message.skip();
    }
  }
}

ValueType get_value_type(pbf_reader& field) {
  ValueType value;
  get_integers(field, {{1, &value.type}, {2, &value.unit}});
  return value;
}

Location get_location(pbf_reader& field, std::vector<Line>& lines) {
  Location location{.first_line = lines.size()};
  for (pbf_reader message(get_bytes(field)); message.next();) {
    if (message.tag() == 1) {
      location.id = get_integer(message);
    } else if (message.tag() == 2) {
      location.mapping = get_integer(message);
    } else if (message.tag() == 4) {
      Line& line = lines.emplace_back();
      get_integers(message, {{1, &line.function}, {2, &line.line}});
      ++location.line_count;
    } else {
      message.skip();
    }
  }
  return location;
}

void read_field(pbf_reader& field, Tables& tables) {
  switch (field.tag()) {
    case kSampleType:
      return tables.sample_types.push_back(get_value_type(field));
    case kMapping: {
      Mapping& mapping = tables.mappings.emplace_back();
      return get_integers(field, {{1, &mapping.id}, {5, &mapping.file}});
    }
    case kLocation:
      return tables.locations.push_back(get_location(field, tables.lines));
    case kFunction: {
      Function& function = tables.functions.emplace_back();
      return get_integers(field, {{1, &function.id},
                                  {2, &function.name},
                                  {3, &function.system_name},
                                  {4, &function.file},
                                  {5, &function.start_line}});
    }
    case kStringTable: {
      const protozero::data_view text = get_bytes(field);
      tables.strings.emplace_back(text.data(), text.size());
      break;
    }
    case kDropFrames:
      tables.drop_frames = get_integer(field);
      break;
    case kKeepFrames:
      tables.keep_frames = get_integer(field);
      break;
    case kPeriodType:
      tables.period_type = get_value_type(field);
      break;
    case kPeriod:
      tables.period = static_cast<std::int64_t>(get_integer(field));
      break;
    case kDefaultSampleType:
      tables.default_sample_type = get_integer(field);
      break;
    default:
      field.skip();
  }
}

}  // namespace

Tables Decoder::read_tables() {
  Tables tables;
  for (pbf_reader profile(bytes_.data(), bytes_.size()); profile.next();) {
    read_field(profile, tables);
    offset_ = bytes_.size() - profile.length();
  }
  return tables;
}

bool Decoder::read_sample(Sample& sample) {
  offset_ = next_sample_offset_;
  pbf_reader profile(bytes_.data() + offset_, bytes_.size() - offset_);
  if (!profile.next(kSample)) return false;
  sample.location_ids.clear();
  sample.values.clear();
  sample.label_keys.clear();
  for (pbf_reader message(get_bytes(profile)); message.next();) {
    if (message.tag() == 1) {
      append_integers(message, sample.location_ids);
    } else if (message.tag() == 2) {
      append_integers(message, sample.values);
    } else if (message.tag() == 3) {
      get_integers(message, {{1, &sample.label_keys.emplace_back()}});
    } else {
      message.skip();
    }
  }
  next_sample_offset_ = bytes_.size() - profile.length();
  return true;
}

}  // namespace flamediff::pprof

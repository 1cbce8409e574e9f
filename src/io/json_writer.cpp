#include "flamediff/io/json_writer.h"

#include "flamediff/base/number.h"
#include "flamediff/base/text.h"

namespace flamediff {

void JsonWriter::write_line_break() {
  sink_->write("\n");
  for (std::size_t depth = 0; depth < containers_.size(); ++depth) sink_->write("  ");
}

inline void JsonWriter::write_separator() {
  if (std::exchange(follows_key_, false) || containers_.empty()) return;
  Container& container = containers_.back();
  if (!std::exchange(container.is_empty, false)) {
    sink_->write(",");
    if (is_readable_ && !container.is_multiline) sink_->write(" ");
  }
  if (container.is_multiline) write_line_break();
}

void JsonWriter::write_token(std::string_view token) {
  write_separator();
  sink_->write(token);
}

void JsonWriter::open_container(char bracket) {
  write_separator();
  sink_->write({&bracket, 1});
  containers_.push_back({is_readable_ && containers_.size() < (bracket == '[' ? 2U : 1U)});
}

void JsonWriter::close_container(char bracket) {
  const Container container = containers_.back();
  containers_.pop_back();
  if (container.is_multiline && !container.is_empty) write_line_break();
  sink_->write({&bracket, 1});
}

JsonWriter& JsonWriter::write_key(std::string_view key) {
  write_token("\"");
  sink_->write(key);
  sink_->write(is_readable_ ? "\": " : "\":");
  follows_key_ = true;
  return *this;
}

void JsonWriter::write_value(std::string_view text) { write_token(quote_json(text)); }

void JsonWriter::write_value(double number) {
  NumberBuffer buffer{};
  write_token(format_plain_number(number, buffer));
}

}  // namespace flamediff

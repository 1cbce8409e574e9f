#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

#include "flamediff/base/sink.h"

namespace flamediff {

/// Streams one JSON value to a sink. Strings are safe inside a script element and on a terminal.
class JsonWriter {
 public:
  enum class Style : std::uint8_t {
    kCompact,
    kReadable,  ///< One line for each top-level member, and for each element of its arrays.
  };

  JsonWriter(Sink& sink, Style style) : sink_(&sink), is_readable_(style == Style::kReadable) {}

  void begin_object() { open_container('{'); }
  void end_object() { close_container('}'); }
  void begin_array() { open_container('['); }
  void end_array() { close_container(']'); }
  /// `key` must need no escaping.
  JsonWriter& write_key(std::string_view key);

  void write_value(std::string_view text);
  /// `number` must be finite.
  void write_value(double number);
  void write_value(std::nullptr_t) { write_token("null"); }
  void write_value(std::same_as<bool> auto flag) { write_token(flag ? "true" : "false"); }

  template <typename Value>
  void write_member(std::string_view key, const Value& value) {
    write_key(key).write_value(value);
  }

  /// An array with the value that `write_element` writes for each of `elements`.
  template <typename Elements, typename WriteElement>
  void write_array(const Elements& elements, WriteElement write_element) {
    begin_array();
    for (const auto& element : elements) write_element(element);
    end_array();
  }

  template <typename Elements>
  void write_array(const Elements& elements) {
    write_array(elements, [&](const auto& element) { write_value(element); });
  }

 private:
  struct Container {
    bool is_multiline;
    bool is_empty = true;
  };

  void write_separator();
  void write_line_break();
  void write_token(std::string_view token);
  void open_container(char bracket);
  void close_container(char bracket);

  Sink* sink_;
  bool is_readable_;
  bool follows_key_ = false;
  std::vector<Container> containers_;
};

}  // namespace flamediff

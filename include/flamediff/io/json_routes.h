#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flamediff/io/input.h"

namespace flamediff {

/// The handlers for the values at one path of a JSON document.
struct JsonRoute {
  std::function<void(double)> on_number;
  /// Takes precedence over `on_number` for integers. Those above INT64_MAX wrap around.
  std::function<void(std::int64_t)> on_integer;
  std::function<void(std::string_view)> on_string;
  std::function<void(bool)> on_boolean;
  /// Without it, a null member counts as absent and a null element is an error.
  std::function<void()> on_null;
  std::function<void()> on_open;   ///< An object or array begins.
  std::function<void()> on_close;  ///< It ends.
  /// For elements that are flat arrays. If one has the same text as an earlier one, this may be
  /// called in place of all other handlers, with the number of calls of `on_close` before that one.
  std::function<void(std::uint32_t)> on_repeat;
  /// Skip a value that has no handler for its type, instead of reporting an error.
  bool ignores_other_types = false;

  std::vector<std::pair<std::string, JsonRoute*>> members;
  JsonRoute* elements = nullptr;
};

/// Thrown by a route's handler about the document's content. The position is added to it.
class JsonContentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Streams a JSON document to functions chosen by path, so that it is never all in memory. At most
/// one route may have `on_repeat`.
class JsonRoutes {
 public:
  /// Returns the route for a path such as `nodes[].callFrame.url`, or `[].name` in a top-level
  /// array, and creates it if necessary. Values with no route are skipped.
  JsonRoute& add_route(std::string_view path);

  /// Throws an Error with the position if the document is malformed, or a value with a route
  /// has the wrong type.
  void parse(Input& input);

 private:
  std::deque<JsonRoute> routes_{1};
};

/// `number` as an index or id. Throws JsonContentError if it cannot be one.
template <typename Number>
[[nodiscard, gnu::always_inline]] inline std::uint32_t to_json_index(Number number) {
  if (number >= 0 && number < std::numeric_limits<std::uint32_t>::max()) {
    if (const auto index = static_cast<std::uint32_t>(number); index == number) return index;
  }
  throw JsonContentError("an index or id is negative, too large or not an integer");
}

}  // namespace flamediff

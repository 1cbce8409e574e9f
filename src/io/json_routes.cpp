#include "flamediff/io/json_routes.h"

#include <boost/json/basic_parser_impl.hpp>

#include <algorithm>
#include <limits>
#include <optional>

#include "flamediff/base/fingerprint_table.h"
#include "flamediff/base/limits.h"
#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

namespace json = boost::json;

/// Boost.JSON's handler, which follows the routes down and up the document.
class Router {
 public:
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = limits::kLineBytes;
  static constexpr std::size_t max_string_size = limits::kLineBytes;

  explicit Router(const JsonRoute* root) : next_(root) {}

  std::string error_message;
  std::uint32_t repeatable_count = 0;  ///< The closed arrays whose route has `on_repeat`.

  bool on_object_begin(json::error_code& error) { return open_container(false, error); }
  bool on_array_begin(json::error_code& error) { return open_container(true, error); }
  bool on_object_end(std::size_t /*size*/, json::error_code& error) {
    return close_container(error);
  }
  bool on_array_end(std::size_t /*size*/, json::error_code& error) {
    if (open_.back() != nullptr && open_.back()->on_repeat) ++repeatable_count;
    return close_container(error);
  }

  bool on_key_part(json::string_view part, std::size_t size, json::error_code& error) {
    return on_string_part(part, size, error);
  }
  bool on_key(json::string_view last, std::size_t /*size*/, json::error_code& /*error*/) {
    const std::string_view key = join_parts(last);
    next_ = nullptr;
    if (const JsonRoute* object = open_.back()) {
      for (const auto& [name, route] : object->members) {
        if (name != key) continue;
        next_ = route;
        break;
      }
    }
    parts_.clear();
    return true;
  }

  bool on_string_part(json::string_view part, std::size_t /*size*/, json::error_code& /*error*/) {
    parts_.append(part);
    return true;
  }
  bool on_string(json::string_view last, std::size_t /*size*/, json::error_code& error) {
    const bool is_ok = next_ == nullptr || call_handler(next_->on_string, error, join_parts(last));
    parts_.clear();
    return is_ok;
  }

  bool on_double(double value, json::string_view /*text*/, json::error_code& error) {
    return next_ == nullptr || call_handler(next_->on_number, error, value);
  }
  bool on_int64(std::int64_t value, json::string_view text, json::error_code& error) {
    return handle_integer(value, text, error);
  }
  bool on_uint64(std::uint64_t value, json::string_view text, json::error_code& error) {
    return handle_integer(value, text, error);
  }

  bool on_null(json::error_code& error) {
    return next_ == nullptr || (!next_->on_null && !is_in_array()) ||
           call_handler(next_->on_null, error);
  }
  bool on_bool(bool value, json::error_code& error) {
    return next_ == nullptr || (!next_->on_boolean && !is_in_array()) ||
           call_handler(next_->on_boolean, error, value);
  }

  static bool on_document_begin(json::error_code& /*error*/) { return true; }
  static bool on_document_end(json::error_code& /*error*/) { return true; }
  static bool on_number_part(json::string_view /*part*/, json::error_code& /*error*/) {
    return true;
  }
  static bool on_comment_part(json::string_view /*part*/, json::error_code& /*error*/) {
    return true;
  }
  static bool on_comment(json::string_view /*part*/, json::error_code& /*error*/) { return true; }

 private:
  /// An unhandled member can count as absent, but omitting an element would shift those after it.
  [[nodiscard]] bool is_in_array() const {
    return !open_.empty() && open_.back() != nullptr && open_.back()->elements == next_;
  }

  template <typename Integer>
  bool handle_integer(Integer value, json::string_view text, json::error_code& error) {
    if (next_ == nullptr || !next_->on_integer) {
      return on_double(static_cast<double>(value), text, error);
    }
    return call_handler(next_->on_integer, error, static_cast<std::int64_t>(value));
  }

  std::string_view join_parts(json::string_view last) {
    return parts_.empty() ? std::string_view(last) : parts_.append(last);
  }

  /// Reports a content error through `error`, so that the parser returns its offset.
  template <typename Function, typename... Args>
  bool call_handler(const Function& function, json::error_code& error, Args... args) {
    try {
      if (function) {
        function(args...);
      } else if (!next_->ignores_other_types) {
        throw JsonContentError("a value has the wrong type");
      }
      return true;
    } catch (const JsonContentError& thrown) {
      error_message = thrown.what();
      error = json::error::exception;
      return false;
    }
  }

  bool open_container(bool is_array, json::error_code& error) {
    const JsonRoute* const route = next_;
    open_.push_back(route);
    if (route == nullptr) return true;
    if (is_array ? route->elements == nullptr : route->members.empty()) {
      const bool is_ignored = call_handler(std::function<void()>(), error);
      ignored_depth_ = open_.size();
      next_ = nullptr;
      return is_ignored;
    }
    next_ = is_array ? route->elements : nullptr;
    return !route->on_open || call_handler(route->on_open, error);
  }

  bool close_container(json::error_code& error) {
    next_ = open_.back();  // In an array, the next value takes the same route.
    const bool was_ignored = ignored_depth_ == open_.size();
    open_.pop_back();
    if (was_ignored) {
      ignored_depth_ = 0;
      return true;
    }
    return next_ == nullptr || !next_->on_close || call_handler(next_->on_close, error);
  }

  const JsonRoute* next_;
  std::vector<const JsonRoute*> open_;
  std::size_t ignored_depth_ = 0;  ///< Of an open container that has the wrong type, or 0.
  std::string parts_;
};

/// Keeps repeated elements from the parser, which gets the text in pieces that end in `]`. A piece
/// from the end of one element to the end of the next leaves the parser's state as it was.
class RepeatFilter {
 public:
  explicit RepeatFilter(const JsonRoute& route) : route_(&route) {}

  /// `closed_count` is the number of elements that the parser has finished.
  std::string_view peek_next_piece(Input& input, std::uint32_t closed_count) {
    constexpr std::size_t kMaxCachedElements = 250'000;  // The most frequent ones are in by then.
    const bool follows_element = std::exchange(closed_count_, closed_count) != closed_count;
    const std::optional<Fingerprint> last_key = std::exchange(last_key_, std::nullopt);
    if (follows_element && last_key && elements_.size() < kMaxCachedElements)
      elements_.insert_id(*last_key, closed_count - 1);
    while (true) {
      std::string_view piece = input.peek(1);
      piece = piece.substr(0, std::min(piece.find(']'), piece.size()) + 1);
      if (!follows_element) return piece;
      last_key_ = compute_fingerprint(piece);
      const std::uint32_t index = elements_.find_id(*last_key_);
      if (index == FingerprintTable::kNotFound) return piece;
      route_->on_repeat(index);
      input.consume(piece.size());
    }
  }

 private:
  const JsonRoute* route_;
  FingerprintTable elements_;
  std::optional<Fingerprint> last_key_;  ///< Of the last piece, if it followed an element.
  std::uint32_t closed_count_ = 0;
};

}  // namespace

JsonRoute& JsonRoutes::add_route(std::string_view path) {
  JsonRoute* route = &routes_.front();
  while (!path.empty()) {
    std::string_view step = take_until(path, '.');
    const std::string_view key = take_leading(step, [](char c) { return c != '['; });
    if (!key.empty()) {
      auto member = std::ranges::find_if(route->members, [&](auto& m) { return m.first == key; });
      route = member != route->members.end()
                  ? member->second
                  : route->members.emplace_back(key, &routes_.emplace_back()).second;
    }
    for (; take_prefix(step, "[]"); route = route->elements) {
      if (route->elements == nullptr) route->elements = &routes_.emplace_back();
    }
  }
  return *route;
}

void JsonRoutes::parse(Input& input) {
  json::parse_options options;
  options.max_depth = limits::kJsonNesting;
  options.allow_invalid_utf8 = true;
  json::basic_parser<Router> parser(options, &routes_.front());
  std::optional<RepeatFilter> filter;
  for (const JsonRoute& route : routes_) {
    if (route.on_repeat) filter.emplace(route);
  }
  while (!parser.done()) {
    const std::string_view bytes =
        filter ? filter->peek_next_piece(input, parser.handler().repeatable_count) : input.peek(1);
    json::error_code error;
    input.consume(parser.write_some(!bytes.empty(), bytes.data(), bytes.size(), error));
    if (!error) continue;
    std::string reason = parser.handler().error_message;
    if (error == json::error::too_deep) {
      reason = fmt::format("the JSON nests more than {} deep, the limit", limits::kJsonNesting);
    } else if (reason.empty()) {
      reason = bytes.empty() ? "the JSON is cut off" : "bad JSON: " + error.message();
    }
    throw input.make_offset_error(input.get_offset(), reason);
  }
  for (std::string_view rest; !(rest = input.peek(1)).empty();) {
    input.consume(take_leading(rest, [](char c) { return is_blank(c) || c == '\n'; }).size());
    if (!rest.empty())
      throw input.make_offset_error(input.get_offset(), "more text follows the JSON");
  }
}

}  // namespace flamediff

#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

#include "flamediff/profile/name_table.h"

namespace flamediff {

/// A source position, or the key that `Identity` describes. Zero means unknown.
struct Position {
  std::uint64_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
};

/// What distinguishes a frame from others with the same name and location.
enum class Identity : std::uint8_t {
  kText,        ///< Nothing. A `position` from a reader is the sampled line.
  kAnonymous,   ///< The definition's position, which is always shown.
  kDefinition,  ///< The definition's position, which is shown only if the name repeats.
  kSequence,    ///< Numbers in the name, as in `func2`, which shift when code is inserted.
  kHashed,      ///< A hash that was removed from the name and is constant within a build.
  kGenerated,   ///< A number that was removed from the name and is constant within a run.
};

enum class Role : std::uint8_t {
  kFunction,
  /// A process or thread. At the start of a stack it is replaced by `name`, its part without ids,
  /// or removed if that is empty.
  kThread,
  kOmitted,   ///< Removed from stacks.
  kUnlisted,  ///< Represents all functions that a report omits.
};

/// One entry of a stack. The views point into a StringArena.
struct Frame {
  std::string_view text;  ///< The complete label. Distinct among the frames of a merged profile.
  std::string_view name;  ///< The function's name alone.
  std::string_view location;  ///< Its file or module, if known.
  Position position{};
  Identity identity = Identity::kText;
  Role role = Role::kFunction;
  bool location_in_text = false;
  /// `text` was composed from `name` and `location`, so it may show the file's base name.
  bool text_is_synthetic = false;
};

[[nodiscard]] inline Frame make_plain_frame(std::string_view text) { return {text, text, {}}; }

/// `frame` with `name` as its name, in its text too. `name` must outlive the result.
[[nodiscard]] Frame replace_name(Frame frame, std::string_view name, StringArena& strings);

/// `frame` with `location` as its location, in its text too. `location` must outlive the result.
[[nodiscard]] Frame replace_location(Frame frame, std::string_view location, StringArena& strings);

/// `frame` with its location appended to its text, as in `memcpy (libc.so.6)`.
[[nodiscard]] Frame append_location(Frame frame, StringArena& strings);

/// `frame` with its position, if it has one, appended to its text and location.
[[nodiscard]] Frame append_position(Frame frame, StringArena& strings);

}  // namespace flamediff

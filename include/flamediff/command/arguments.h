#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/base/error.h"

namespace flamediff {

struct OptionSpec {
  std::string_view letter;
  std::string_view name;
  std::string_view value;  ///< The name of its value in the help text; empty for a flag.
  std::string_view help;
};

/// An error in the command line, as opposed to the files that it names.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A command line parsed by cxxopts, with its entries in order.
class Arguments {
 public:
  /// The name of positional entries. It cannot be typed as an option.
  static constexpr std::string_view kFile = "<file>";

  struct Entry {
    std::string name;
    std::string value;
  };

  /// Throws UsageError.
  Arguments(std::span<const OptionSpec> specs, const std::vector<std::string>& words);

  [[nodiscard]] const std::vector<Entry>& get_entries() const { return entries_; }
  [[nodiscard]] bool has_option(std::string_view name) const { return get_value(name).has_value(); }
  [[nodiscard]] std::optional<std::string> get_value(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> get_values(std::string_view name) const;

  /// The option's value as a number from `minimum` to `maximum`. Throws UsageError if it is not.
  [[nodiscard]] std::optional<double> get_number(std::string_view name, double minimum,
                                                 double maximum) const;

  /// The index of the option's value in `names`. Throws UsageError if it is none.
  [[nodiscard]] std::optional<std::size_t> get_choice(
      std::string_view name, std::span<const std::string_view> names) const;

 private:
  std::vector<Entry> entries_;
};

/// The options as lines of help.
[[nodiscard]] std::string describe_options(std::span<const OptionSpec> specs);

}  // namespace flamediff

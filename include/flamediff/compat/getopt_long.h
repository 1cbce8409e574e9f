#pragma once

#include "flamediff/command/arguments.h"

namespace flamediff {

/// The exit status of a Perl script that rejects its options.
constexpr int kExitBadOption = 255;

/// Parses what Perl's Getopt::Long accepts: unique prefixes in any case, after one or two dashes or
/// a plus sign. Throws UsageError with Getopt::Long's messages.
[[nodiscard]] Arguments parse_getopt_long(std::span<const OptionSpec> specs,
                                          const std::vector<std::string>& words);

/// Writes a line to stderr without the program's name, as scripts expect it from the Perl tools.
void print_perl_message(std::string_view message);

}  // namespace flamediff

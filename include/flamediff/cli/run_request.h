#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flamediff/cli/diff_request.h"
#include "flamediff/record/session.h"
#include "flamediff/suite/sequential.h"

namespace flamediff {

/// The parsed command line of `flamediff run`.
struct RunRequest {
  SessionOptions session;
  SequentialDesign design;
  std::optional<Seconds> timeout;
  DiffRequest diff;  ///< Has no inputs.
};

/// Returns the options that only `flamediff run` has.
[[nodiscard]] std::span<const OptionSpec> get_run_option_specs();

/// `command_words` are the words after `--`. Throws UsageError.
[[nodiscard]] RunRequest make_run_request(const Arguments& arguments,
                                          const std::vector<std::string>& command_words);

}  // namespace flamediff

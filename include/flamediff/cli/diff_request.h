#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flamediff/cli/option_groups.h"
#include "flamediff/suite/suite.h"

namespace flamediff {

struct DiffRequest;

struct OutputFormat {
  std::string_view name;
  std::string_view extension;
  void (*write)(const ComparisonView&, const DiffRequest&, Sink&);
  void (*write_suite)(const Suite&, const DiffRequest&, Sink&);
};

struct Output {
  std::string path;
  const OutputFormat* format;
};

/// What the main command was asked to do.
struct DiffRequest {
  std::vector<std::string> inputs;
  std::size_t before_count = 0;  ///< How many of `inputs`, from the first, are runs before.
  std::vector<Output> outputs;   ///< The last may be standard output.
  std::optional<Pattern> split;
  ReadOptions read;
  NameOptions names;
  CompareOptions compare;
  ViewOptions view;
  PictureOptions picture;
  ReportOptions report;
};

/// The options of both the main command and `flamediff run`.
[[nodiscard]] std::vector<OptionSpec> get_shared_option_specs();
[[nodiscard]] std::vector<OptionSpec> get_diff_option_specs();

/// Parses the shared options, and leaves `inputs` empty. Throws UsageError.
[[nodiscard]] DiffRequest parse_diff_options(const Arguments& arguments);

/// Throws UsageError.
[[nodiscard]] DiffRequest make_diff_request(const Arguments& arguments);

/// The outputs that `-o` and `--format` ask for, and what standard output gets.
[[nodiscard]] std::vector<Output> choose_outputs(const Arguments& arguments);

/// Puts the first `before_count` of `profiles` on the side before.
void assign_sides(std::vector<Profile>& profiles, std::size_t before_count);

/// Throws if an output cannot be written, or is one of `input_paths`.
void check_output_paths(const std::vector<Output>& outputs,
                        const std::vector<std::string>& input_paths);

// Each writes its outputs, reports warnings and the gate on stderr, and returns the exit status.
[[nodiscard]] int write_comparison_outputs(ComparisonView& view,
                                           const std::vector<std::string>& warnings,
                                           const DiffRequest& request);
[[nodiscard]] int write_suite_outputs(const Suite& suite, const DiffRequest& request);
[[nodiscard]] int print_to_stdout(const std::string& text);

}  // namespace flamediff

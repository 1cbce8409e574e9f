#include "flamediff/formats/read_profile.h"

#include <algorithm>

#include "flamediff/formats/registry.h"
#include "flamediff/io/decode.h"

namespace flamediff {
namespace {

Profile parse_as_format(const InputFormat& format, Input& input, const ReadOptions& options) {
  if (!options.metric.empty() && !format.has_metrics) {
    throw Error("{}: --metric {}: this format ({}) has only one measurement", input.get_name(),
                options.metric, format.display_name);
  }
  ProfileBuilder builder(input.get_name());
  builder.get_profile().format = format.display_name;
  try {
    format.parse_input(input, options, builder);
    const SkippedLines& skipped = builder.get_skipped_lines();
    if (skipped.exceeds_tolerance(input.get_line_number())) {
      throw Error("{}: too much of the file cannot be read as {}: {}", input.get_name(),
                  format.display_name, skipped.describe_lines(input.get_name()));
    }
    return std::move(builder).build_profile();
  } catch (const LimitError& error) {
    if (input.get_line_number() > 0) throw input.make_line_error(error.what());
    throw Error("{}: {}", input.get_name(), error.what());
  }
}

}  // namespace

Profile read_profile(Input input, const ReadOptions& options) {
  input = decode_input(std::move(input));
  const InputFormat& format = options.input_format.empty() ? detect_input_format(input)
                                                           : get_input_format(options.input_format);
  Profile profile = parse_as_format(format, input, options);
  if (std::ranges::all_of(profile.runs, [](const Run& run) { return run.stacks.empty(); })) {
    throw Error("{}: no stacks found{}", input.get_name(),
                profile.warnings.empty() ? "" : " (" + profile.warnings.front() + ")");
  }
  return profile;
}

}  // namespace flamediff

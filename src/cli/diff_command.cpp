#include <fmt/ranges.h>

#include <ranges>

#include "flamediff/cli/commands.h"
#include "flamediff/cli/diff_request.h"
#include "flamediff/cli/suite_command.h"
#include "flamediff/command/inputs.h"
#include "flamediff/formats/registry.h"

namespace flamediff {
namespace {

constexpr std::string_view kHelpIntroduction = R"(Examples:
  flamediff before.folded after.folded -o diff.svg
  flamediff main-*.pb.gz --vs pr-*.pb.gz -o diff.html -o diff.md --fail-above 5

Usage: flamediff [OPTION]... [BEFORE] AFTER
  or:  flamediff [OPTION]... BEFORE... --vs AFTER...
  or:  flamediff [OPTION]... BEFORE_DIRECTORY AFTER_DIRECTORY
  or:  flamediff run [OPTION]... (see flamediff run --help)
  or:  flamediff difffolded|flamegraph|stackcollapse-perf [ARGUMENT]...
Shows what changed between profiles, by how much, and whether it is real.

Options:
)";
constexpr std::string_view kHelpEnd =
    "\nExit status: 0 done, 1 the gate failed, 2 an error or a blind gate.\n";

std::string describe_input_formats() {
  constexpr std::size_t kNamesPerLine = 7;
  std::string text = "\nInput formats, which are detected:\n";
  for (const auto names : list_input_format_names() | std::views::chunk(kNamesPerLine))
    text += fmt::format("  {}\n", fmt::join(names, " "));
  return text;
}

}  // namespace

int run_diff(const std::vector<std::string>& words) {
  const Arguments arguments(get_diff_option_specs(), words);
  if (arguments.has_option("help")) {
    return print_to_stdout(fmt::format("{}{}{}{}", kHelpIntroduction,
                                       describe_options(get_diff_option_specs()),
                                       describe_input_formats(), kHelpEnd));
  }
  if (arguments.has_option("version")) return print_to_stdout("flamediff " FLAMEDIFF_VERSION "\n");
  const DiffRequest request = make_diff_request(arguments);
  if (is_suite_request(request)) return run_suite(request);
  check_output_paths(request.outputs, request.inputs);

  std::vector<Profile> profiles = read_inputs(request.inputs, request.read, request.names);
  assign_sides(profiles, request.before_count);
  if (request.compare.gate && profiles.front().runs.front().side == Side::kAfter) {
    throw UsageError("--fail-above needs a profile before and one after, but {} has one side",
                     profiles.front().source);
  }

  ComparisonView view =
      build_view(compare_profiles(std::move(profiles), request.compare), request.view);
  return write_comparison_outputs(view, {}, request);
}

}  // namespace flamediff

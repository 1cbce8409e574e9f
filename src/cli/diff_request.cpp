#include "flamediff/cli/diff_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace flamediff {
namespace {

void parse_input_paths(const Arguments& arguments, DiffRequest& request) {
  std::optional<std::size_t> before_count;
  for (const Arguments::Entry& entry : arguments.get_entries()) {
    if (entry.name == Arguments::kFile) request.inputs.push_back(entry.value);
    if (entry.name == "vs" && std::exchange(before_count, request.inputs.size())) {
      throw UsageError("--vs is given twice");
    }
  }
  const std::vector<std::string>& files = request.inputs;
  if (files.empty())
    throw UsageError("no input; try: flamediff BEFORE AFTER -o diff.svg, or flamediff --help");
  if (before_count == 0 || before_count == files.size()) {
    throw UsageError("--vs needs files on both sides: flamediff BEFORE... --vs AFTER...");
  }
  if (!before_count && files.size() > 2) {
    const auto middle = files.begin() + (std::ssize(files) + 1) / 2;
    throw UsageError(
        "{} files, so put --vs between the runs before and after, such as: flamediff {} --vs {}",
        files.size(), fmt::join(files.begin(), middle, " "), fmt::join(middle, files.end(), " "));
  }
  request.before_count = before_count.value_or(files.size() - 1);
  if (files.size() == 1) return;
  if (request.read.columns == Columns::kTwo)
    throw UsageError("--columns 2 is for a lone file that holds both sides");
  request.read.columns = Columns::kOne;
}

}  // namespace

std::vector<OptionSpec> get_shared_option_specs() {
  std::vector<OptionSpec> specs{
      {"o", "output", "FILE", "write .svg, .html, .md, .json or .folded; repeatable"},
      {"", "format", "NAME", "for stdout: svg, html, markdown, json, folded, text"},
      {"", "split", "RE", "compare each matching function as its own benchmark"},
  };
  for (const auto group : {get_compare_option_specs(), get_read_option_specs(),
                           get_name_option_specs(), get_picture_option_specs()}) {
    specs.append_range(group);
  }
  specs.push_back({"h", "help", "", "show this help"});
  return specs;
}

std::vector<OptionSpec> get_diff_option_specs() {
  std::vector<OptionSpec> specs = get_shared_option_specs();
  specs.insert(specs.begin() + 2, {"", "vs", "", "the files after this are the runs after"});
  specs.push_back({"", "version", "", "show the version"});
  return specs;
}

DiffRequest parse_diff_options(const Arguments& arguments) {
  DiffRequest request;
  request.read = parse_read_options(arguments);
  if (const std::optional<std::string> expression = arguments.get_value("split")) {
    request.split.emplace(*expression, "--split");
  }
  request.outputs = choose_outputs(arguments);
  request.names = parse_name_options(arguments);
  request.compare = parse_compare_options(arguments);
  request.view = parse_view_options(arguments);
  request.picture = parse_picture_options(arguments);
  request.report = parse_report_options(arguments);
  return request;
}

DiffRequest make_diff_request(const Arguments& arguments) {
  DiffRequest request = parse_diff_options(arguments);
  parse_input_paths(arguments, request);
  return request;
}

void assign_sides(std::vector<Profile>& profiles, std::size_t before_count) {
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    if (profiles.size() > 1 && profiles[i].runs.size() > 1) {
      throw Error("{} holds both sides of a diff, so give it alone", profiles[i].source);
    }
    if (i < before_count) profiles[i].runs.front().side = Side::kBefore;
  }
}

}  // namespace flamediff

#include "flamediff/cli/suite_command.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "flamediff/command/inputs.h"
#include "flamediff/io/output_files.h"
#include "flamediff/suite/split.h"
#include "flamediff/view/number_format.h"

namespace flamediff {
namespace {

namespace fs = std::filesystem;

struct BenchmarkFiles {
  std::vector<std::string> paths;
  std::size_t before_count = 0;
};

bool is_directory_input(const std::string& path) {
  std::error_code ignored;
  return path != kStandardStream && fs::is_directory(path, ignored);
}

std::vector<fs::path> list_visible_entries(const fs::path& directory) {
  std::error_code error;
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    if (!entry.path().filename().native().starts_with('.')) paths.push_back(entry.path());
  }
  if (error) throw Error("{}: {}", directory.native(), error.message());
  if (paths.empty()) throw Error("{}: the directory has no profile", directory.native());
  std::ranges::sort(paths);
  return paths;
}

/// Groups the inputs by benchmark name. Plain files are one group with an empty name.
std::map<std::string, BenchmarkFiles> group_input_files(const DiffRequest& request) {
  if (std::ranges::none_of(request.inputs, is_directory_input)) {
    return {{"", {request.inputs, request.before_count}}};
  }
  if (request.inputs.size() == 1 || !std::ranges::all_of(request.inputs, is_directory_input)) {
    throw UsageError("{} is a directory; a suite needs one on each side: flamediff BEFORE/ AFTER/",
                     *std::ranges::find_if(request.inputs, is_directory_input));
  }
  std::map<std::string, BenchmarkFiles> groups;
  for (std::size_t index = 0; index < request.inputs.size(); ++index) {
    for (const fs::path& entry : list_visible_entries(request.inputs[index])) {
      BenchmarkFiles& files = groups[entry.filename()];
      files.paths.append_range(is_directory_input(entry) ? list_visible_entries(entry)
                                                         : std::vector{entry});
      if (index < request.before_count) files.before_count = files.paths.size();
    }
  }
  if (std::ranges::all_of(groups, [](const auto& group) {
        return group.second.before_count % group.second.paths.size() == 0;
      })) {
    throw UsageError(
        "no file name is in both {0} and {1}; if the files are runs of one benchmark, use: "
        "flamediff {2} --vs {3}",
        request.inputs.front(), request.inputs.back(),
        (fs::path(request.inputs.front()) / "*").native(),
        (fs::path(request.inputs.back()) / "*").native());
  }
  return groups;
}

}  // namespace

bool is_suite_request(const DiffRequest& request) {
  return request.split || std::ranges::any_of(request.inputs, is_directory_input);
}

Suite split_and_compare_suite(std::vector<BenchmarkProfiles> inputs, const DiffRequest& request,
                              const std::vector<Benchmark>& earlier_results) {
  std::vector<std::string> notes;
  if (request.split) {
    for (const BenchmarkProfiles& input : std::exchange(inputs, {})) {
      const std::string prefix = input.name.empty() ? "" : input.name + ": ";
      SplitResult result =
          split_profiles(input.profiles, *request.split, request.compare.normalize);
      if (result.benchmarks.empty()) {
        throw Error("{}: --split matches no function", input.profiles.front().source);
      }
      for (BenchmarkProfiles& benchmark : result.benchmarks) {
        inputs.push_back({prefix + benchmark.name, std::move(benchmark.profiles)});
      }
      if (result.unmatched_share.sum() == 0) continue;
      notes.push_back(fmt::format(
          "{}{} of the run before and {} of the run after is in no benchmark, and is not compared.",
          prefix, format_share(result.unmatched_share.before, 1),
          format_share(result.unmatched_share.after, 1)));
    }
  }
  Suite suite = compare_suite(std::move(inputs), request.compare, request.view, earlier_results);
  suite.notes.append_range(notes);
  return suite;
}

int run_suite(const DiffRequest& request) {
  const std::map<std::string, BenchmarkFiles> groups = group_input_files(request);
  std::vector<std::string> paths;
  for (const auto& [name, files] : groups) paths.append_range(files.paths);
  check_output_paths(request.outputs, paths);

  std::vector<Profile> profiles = read_inputs(paths, request.read, request.names);
  std::vector<BenchmarkProfiles> inputs;
  auto next_profile = std::make_move_iterator(profiles.begin());
  for (const auto& [name, files] : groups) {
    BenchmarkProfiles& input = inputs.emplace_back(name);
    input.profiles.assign(next_profile, next_profile + std::ssize(files.paths));
    next_profile += std::ssize(files.paths);
    assign_sides(input.profiles, files.before_count);
  }
  return write_suite_outputs(split_and_compare_suite(std::move(inputs), request), request);
}

}  // namespace flamediff

#include "flamediff/command/inputs.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "flamediff/base/parallel.h"
#include "flamediff/base/scan.h"
#include "flamediff/command/progress.h"
#include "flamediff/formats/read_profile.h"
#include "flamediff/io/decode.h"
#include "flamediff/io/output_files.h"

namespace flamediff {
namespace {

using ReadWithMetric = std::function<Profile(std::size_t index, const std::string& metric)>;

/// Rereads the profiles whose metric is not `metric`. Changes nothing if one of them lacks it.
bool try_switch_metric(std::vector<Profile>& profiles, const std::string& metric,
                       const ReadWithMetric& read_with_metric) {
  std::map<std::size_t, Profile> replacements;
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    if (profiles[index].metric == metric) continue;
    try {
      replacements.emplace(index, read_with_metric(index, metric));
    } catch (const Error&) {
      return false;
    }
  }
  for (auto& [index, replacement] : replacements) {
    replacement.notes.push_back(
        fmt::format("Read {} from {} instead of {}, to match the other inputs.", metric,
                    replacement.source, profiles[index].metric));
    profiles[index] = std::move(replacement);
  }
  return true;
}

/// Files of one format may default to different metrics. Selects the first default that all have.
void select_common_metric(std::vector<Profile>& profiles, const ReadWithMetric& read_with_metric) {
  std::set<std::string> tried_metrics;
  const auto has_first_format = [&](const Profile& profile) {
    return profile.format == profiles.front().format;
  };
  if (!std::ranges::all_of(profiles, has_first_format)) return;
  for (const Profile& profile : profiles) {
    const std::string metric = profile.metric;
    if (metric.empty() || !tried_metrics.insert(metric).second) continue;
    if (try_switch_metric(profiles, metric, read_with_metric)) return;
  }
}

}  // namespace

void check_inputs(const std::vector<std::string>& paths) {
  if (std::ranges::count(paths, kStandardStream) > 1)
    throw UsageError("stdin can be read only once");
  for (const std::string& path : paths) {
    if (path != kStandardStream && access(path.c_str(), R_OK) != 0)
      throw Error("{}: {}", path, get_errno_message());
  }
}

std::vector<Profile> read_inputs(const std::vector<std::string>& paths, const ReadOptions& options,
                                 const NameOptions& names) {
  check_inputs(paths);  // Before a long read of the valid ones.
  Progress progress(paths);
  const auto read_input = [&](std::size_t index, const ReadOptions& read_options) {
    Profile profile =
        read_profile(open_file(paths[index], progress.get_byte_counter()), read_options);
    apply_frame_rules(profile, names);
    return profile;
  };
  std::vector<Profile> profiles(paths.size());
  parallel_for(paths.size(),
               [&](std::size_t index) { profiles[index] = read_input(index, options); });
  if (!options.metric.empty()) return profiles;
  select_common_metric(profiles, [&](std::size_t index, const std::string& metric) {
    if (paths[index] == kStandardStream || !std::filesystem::is_regular_file(paths[index])) {
      throw Error("{} can be read only once", paths[index]);
    }
    ReadOptions metric_options = options;
    metric_options.metric = metric;
    return read_input(index, metric_options);
  });
  return profiles;
}

std::vector<std::string> collect_warnings(const std::vector<Profile>& profiles) {
  std::vector<std::string> warnings;
  for (const Profile& profile : profiles)
    std::ranges::copy(profile.warnings, std::back_inserter(warnings));
  return warnings;
}

std::string read_text_file(const std::string& path) {
  return std::string(decode_input(open_file(path, nullptr)).peek(std::string::npos));
}

Columns parse_columns_option(const Arguments& arguments) {
  const std::optional<std::size_t> given =
      arguments.get_choice("columns", std::array<std::string_view, 2>{"1", "2"});
  if (!given) return Columns::kDetect;
  return *given == 0 ? Columns::kOne : Columns::kTwo;
}

std::optional<MinWidth> parse_min_width_option(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.get_value("minwidth");
  if (!given) return std::nullopt;
  std::string_view text = *given;
  const bool is_percent = take_suffix(text, "%");
  const std::optional<double> value = parse_number(text);
  if (!value || *value < 0)
    throw UsageError("Value '{}' is invalid for minwidth, expected a float.", *given);
  return MinWidth{*value, is_percent};
}

}  // namespace flamediff

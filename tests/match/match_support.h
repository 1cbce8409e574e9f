#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "flamediff/formats/read_profile.h"
#include "flamediff/match/frame_rules.h"
#include "flamediff/match/match.h"
#include "flamediff/match/merge.h"

namespace flamediff::match_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

inline Profile parse_run(std::string_view bytes, Side side, const NameOptions& options = {}) {
  Profile profile = read_profile(open_bytes("in", bytes), {.columns = Columns::kOne});
  profile.runs.front().side = side;
  apply_frame_rules(profile, options);
  return profile;
}

inline Profile match_and_merge(std::vector<Profile> profiles, const MatchOptions& options = {}) {
  FrameMapping mapping = match_frames(profiles, options);
  return merge_profiles(std::move(profiles), std::move(mapping));
}

inline Profile merge_runs(const std::vector<std::string>& before_runs,
                          const std::vector<std::string>& after_runs,
                          const NameOptions& options = {}) {
  std::vector<Profile> profiles;
  profiles.reserve(before_runs.size() + after_runs.size());
  for (const auto& run : before_runs) profiles.push_back(parse_run(run, Side::kBefore, options));
  for (const auto& run : after_runs) profiles.push_back(parse_run(run, Side::kAfter, options));
  return match_and_merge(std::move(profiles), {.raw_names = options.raw});
}

/// The sum of each side's runs, by stack.
inline std::map<std::string, ValuePair> sum_stacks(const Profile& profile) {
  std::map<std::string, ValuePair> values_by_stack;
  const auto get_text = [&](FrameId frame) { return profile.frames[frame].text; };
  for (const Run& run : profile.runs) {
    for (const StackAmount& stack : run.stacks) {
      const std::vector<FrameId> path = profile.tree.get_path(stack.node);
      const std::string text =
          fmt::to_string(fmt::join(path | std::views::transform(get_text), ";"));
      values_by_stack[text][run.side] += stack.amount;
    }
  }
  return values_by_stack;
}

/// One sorted `stack before after` line for each stack.
inline std::string format_rows(const Profile& profile) {
  std::string rows;
  for (const auto& [stack, values] : sum_stacks(profile)) {
    rows += fmt::format("{} {} {}\n", stack, values.before, values.after);
  }
  return rows;
}

inline std::string match_rows(const std::string& before, const std::string& after) {
  return format_rows(merge_runs({before}, {after}));
}

}  // namespace flamediff::match_test

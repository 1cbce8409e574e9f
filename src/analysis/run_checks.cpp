#include "flamediff/analysis/run_checks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "flamediff/base/error.h"

namespace flamediff {
namespace {

/// Equal for runs with the same amounts in any order.
std::uint64_t hash_run_content(const Run& run) {
  std::uint64_t sum = 0;
  for (const auto [node, amount] : run.stacks) {
    const std::array<std::uint64_t, 2> entry{node, std::bit_cast<std::uint64_t>(amount)};
    sum += XXH3_64bits(entry.data(), sizeof entry);
  }
  return sum;
}

}  // namespace

void check_profiles(std::span<const Profile> profiles) {
  for (const Profile& profile : profiles) {
    // An empty run would read as a large improvement.
    if (std::ranges::all_of(profile.runs, [](const Run& run) { return run.get_total() <= 0; }))
      throw Error("{}: every count is zero", profile.source);
  }
  // Every caller would read as new or removed.
  const auto flat = std::ranges::find(profiles, true, &Profile::omits_callers);
  const auto nested = std::ranges::find(profiles, false, &Profile::omits_callers);
  if (flat == profiles.end() || nested == profiles.end()) return;
  throw Error(
      "{} ({}) lists functions without their callers, and {} ({}) has stacks; give both in one "
      "format",
      flat->source, flat->format, nested->source, nested->format);
}

void remove_duplicate_runs(Profile& merged) {
  // Runs with fewer stacks can be equal by chance, so only their file names identify them.
  constexpr std::size_t kMinDistinctiveStacks = 10;
  if (merged.runs.size() <= 2 && merged.runs.front().side != merged.runs.back().side) return;
  std::vector<Run> distinct_runs;
  std::map<std::tuple<Side, std::uint64_t, std::string>, std::size_t> index_by_key;
  std::optional<std::pair<std::size_t, std::size_t>> shared_indices;
  for (Run& run : merged.runs) {
    // Exact counts repeat, and interleaved rounds are known to be separate recordings.
    if (run.get_sample_weight() > 0 && !run.pair_index) {
      const std::uint64_t hash = hash_run_content(run);
      const std::string source = run.stacks.size() < kMinDistinctiveStacks ? run.source : "";
      const auto [entry, is_new] =
          index_by_key.try_emplace({run.side, hash, source}, distinct_runs.size());
      if (!is_new) {
        merged.warnings.push_back(fmt::format("{} is the same recording as {}, so it counts once",
                                              run.source, distinct_runs[entry->second].source));
        continue;
      }
      const auto before = index_by_key.find({Side::kBefore, hash, source});
      if (before != entry && before != index_by_key.end())
        shared_indices = {before->second, entry->second};
    }
    distinct_runs.push_back(std::move(run));
  }
  merged.runs = std::move(distinct_runs);
  if (!shared_indices || merged.runs.size() == 2) return;
  throw Error(
      "{} before and {} after are the same recording, which would hide a change; give each run on "
      "one side only",
      merged.runs[shared_indices->first].source, merged.runs[shared_indices->second].source);
}

}  // namespace flamediff

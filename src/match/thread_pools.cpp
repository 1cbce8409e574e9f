#include <map>
#include <set>
#include <string>

#include "flamediff/match/passes.h"
#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

/// The frames with one thread name, in all runs.
struct ThreadName {
  std::vector<FrameReference> frames;
  std::vector<Token> counters;
  std::string merged_name;  ///< Empty unless it is in a pool.
};

using ThreadNames = std::map<std::string_view, ThreadName>;
using ThreadGroup = std::vector<ThreadName*>;

/// The name that contains `counters`, with `*` for each of them.
std::string mask_counters(std::span<const Token> counters) {
  std::string masked;
  std::size_t offset = 0;
  for (const Token& counter : counters) {
    masked.append(counter.prefix.substr(offset)).append("*");
    offset = counter.prefix.size() + counter.text.size();
  }
  return masked.append(counters.back().suffix);
}

ThreadNames collect_numbered_threads(std::span<const FrameOverlay> overlays) {
  ThreadNames threads;
  for (std::uint32_t index = 0; index < overlays.size(); ++index) {
    overlays[index].for_each_frame([&](FrameId id, const Frame& frame) {
      if (frame.role == Role::kThread) threads[frame.name].frames.push_back({index, id});
    });
  }
  for (auto& [name, thread] : threads) {
    for_each_token<is_digit>(name, [&](const Token& number) {
      if (is_thread_counter(number)) thread.counters.push_back(number);
    });
  }
  std::erase_if(threads, [](const auto& entry) { return entry.second.counters.empty(); });
  return threads;
}

/// Distinguishes `io-1` and `io-2` from `sha-256` and `sha-512`.
bool has_consecutive_counters(const ThreadGroup& group) {
  std::set<std::uint64_t> numbers;
  for (const ThreadName* thread : group) numbers.insert(parse_digits(thread->counters.back().text));
  return std::ranges::any_of(numbers,
                             [&](std::uint64_t number) { return numbers.contains(number + 1); });
}

/// Merges names that differ only in their last counter, the thread's number in its pool.
void merge_by_last_counter(ThreadNames& threads) {
  std::map<std::string, ThreadGroup> groups;
  for (auto& [name, thread] : threads) {
    groups[mask_counters(std::span(thread.counters).last(1))].push_back(&thread);
  }
  for (const auto& [pattern, group] : groups) {
    if (group.size() < 2) continue;
    if (has_pool_keyword(pattern) || group[0]->counters.size() > 1 ||
        has_consecutive_counters(group)) {
      for (ThreadName* thread : group) thread->merged_name = pattern;
    }
  }
}

/// Merges pools whose other counters, such as the pool's number or port, differ between runs.
void merge_by_all_counters(ThreadNames& threads, std::size_t profile_count) {
  using Pools = std::map<std::string, std::set<std::uint32_t>>;  // The profiles that have each.
  std::map<std::string, std::pair<ThreadGroup, Pools>> groups;
  for (auto& [name, thread] : threads) {
    if (thread.counters.size() < 2) continue;
    auto& [group, pools] = groups[mask_counters(thread.counters)];
    group.push_back(&thread);
    std::set<std::uint32_t>& profiles = pools[mask_counters(std::span(thread.counters).last(1))];
    for (const FrameReference frame : thread.frames) profiles.insert(frame.profile_index);
  }
  for (const auto& [pattern, entry] : groups) {
    const auto& [group, pools] = entry;
    const auto is_missing_from_a_run = [&](const auto& pool) {
      return pool.second.size() < profile_count;
    };
    if (pools.size() < 2 || std::ranges::none_of(pools, is_missing_from_a_run)) continue;
    for (ThreadName* thread : group) thread->merged_name = pattern;
  }
}

}  // namespace

void merge_thread_pools(std::span<FrameOverlay> overlays) {
  ThreadNames threads = collect_numbered_threads(overlays);
  merge_by_last_counter(threads);
  merge_by_all_counters(threads, overlays.size());
  for (const auto& [name, thread] : threads) {
    if (thread.merged_name.empty()) continue;
    const std::string_view merged_name = overlays[0].get_strings().copy_string(thread.merged_name);
    for (const auto [profile_index, frame] : thread.frames) {
      overlays[profile_index].edit_frame(frame).name = merged_name;
    }
  }
}

}  // namespace flamediff

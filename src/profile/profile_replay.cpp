// The part of ProfileBuilder that merges what another thread has parsed.

#include <algorithm>

#include "flamediff/profile/profile_builder.h"

namespace flamediff {

/// Interns in the order of `source`'s ids, which is the order of first occurrence. Hence ids are
/// the same as if this builder had parsed the block.
void ProfileBuilder::map_recorded_ids(ProfileBuilder& source) {
  constexpr std::uint32_t kPrefetchDistance = 8;
  SampleLog& log = *source.log_;
  const NameTable& keys = source.frame_keys_;
  for (auto id = static_cast<FrameId>(log.frame_map.size()); id < keys.size(); ++id) {
    if (id + kPrefetchDistance < keys.size()) frame_keys_.prefetch(keys[id + kPrefetchDistance]);
    log.frame_map.push_back(id < source.profile_.frames.size()
                                ? intern_key(keys[id], source.profile_.frames[id])
                                : frame_keys_.intern(keys[id]));
  }
  while (log.run_map.size() < source.runs_.size()) {
    const auto index = static_cast<RunIndex>(log.run_map.size());
    log.run_map.push_back(index < kFirstMetricRun
                              ? index
                              : intern_metric((*source.metric_names_)[index - kFirstMetricRun]));
  }
}

void ProfileBuilder::replay_recording(ProfileBuilder& source) {
  flush_queue();
  map_recorded_ids(source);
  SampleLog& log = *source.log_;
  std::ranges::transform(log.frames, log.frames.begin(),
                         [map = log.frame_map.begin()](FrameId frame) { return map[frame]; });
  const FrameId* next_frame = log.frames.begin();
  for (auto [sample, shared_count, added_count] : log.stacks) {
    const std::span frames(std::exchange(next_frame, next_frame + added_count), added_count);
    if (sample.run_index < log.run_map.size()) sample.run_index = log.run_map[sample.run_index];
    if (shared_count == kWholeStack) {
      enqueue_stack(frames, sample);
      continue;
    }
    if (!std::exchange(is_queue_folded_, true)) flush_queue();
    std::ranges::copy(frames, enqueue_sample(sample, shared_count, added_count).data());
    if (queued_samples_.size() == kStacksPerBatch) flush_queue();
  }
  flush_queue();
  for (auto [line_value, run_index] : log.line_values) {
    line_value.frame = log.frame_map[line_value.frame];
    runs_[log.run_map[run_index]].add_line_value(line_value);
  }
  skipped_lines_.merge_lines(std::exchange(source.skipped_lines_, {}), line_offset_);
  log.frames.truncate(0);
  log.stacks.truncate(0);
  log.line_values.truncate(0);
  splitter_.clear_stack();
  source.splitter_.clear_stack();
}

}  // namespace flamediff

#include "flamediff/profile/profile_builder.h"

#include <algorithm>
#include <array>
#include <bit>

namespace flamediff {
namespace {

template <typename Value>
void append_key_bytes(std::string& key, Value value) {
  key.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
}

}  // namespace

void check_stack_depth(std::size_t depth) {
  if (depth > limits::kStackDepth) {
    throw LimitError("a stack is more than {} frames deep, the limit", limits::kStackDepth);
  }
}

/// Folded text interns only keys; their frames are created here, with one allocation.
void ProfileBuilder::create_folded_frames() {
  profile_.frames.reserve(frame_keys_.size());
  while (profile_.frames.size() < frame_keys_.size()) {
    const auto id = static_cast<FrameId>(profile_.frames.size());
    profile_.frames.push_back(make_plain_frame(frame_keys_[id]));
  }
}

FrameId ProfileBuilder::intern_key(std::string_view key, const Frame& frame) {
  if (profile_.frames.size() < frame_keys_.size()) create_folded_frames();
  const FrameId id = frame_keys_.intern(key);
  if (id < profile_.frames.size()) return id;
  Frame& stored = profile_.frames.emplace_back() = frame;
  stored.text = frame_keys_[id].substr(0, frame.text.size());
  stored.name = frame.name == frame.text ? stored.text : profile_.strings.copy_string(frame.name);
  stored.location = profile_.strings.copy_string(frame.location);
  return id;
}

FrameId ProfileBuilder::intern_frame(const Frame& frame) {
  key_.assign(frame.text);
  if (!frame.location.empty()) key_.append(1, '\0').append(frame.location);
  if (frame.position != Position{}) {
    key_.push_back('\0');
    append_key_bytes(key_, frame.position.line);
    append_key_bytes(key_, frame.position.column);
  }
  return intern_key(key_, frame);
}

FrameId ProfileBuilder::append_frame(const Frame& frame) {
  key_.assign(frame.text).push_back('\n');
  append_key_bytes(key_, frame_keys_.size());
  return intern_key(key_, frame);
}

NodeId ProfileBuilder::insert_node(NodeId parent, FrameId frame) {
  has_unchecked_depth_ = true;
  return profile_.tree.insert_child(parent, frame);
}

void ProfileBuilder::add_sample(NodeId node, SampleValue sample, Side side) {
  runs_[get_run_index(side)].add_sample(node, sample, profile_.tree.size());
}

void ProfileBuilder::add_sample(std::span<const FrameId> stack, SampleValue sample, Side side) {
  enqueue_stack(stack, {sample, 0, get_run_index(side)});
}

void ProfileBuilder::add_folded_sample(std::string_view stack, SampleValue sample) {
  enqueue_folded_stack(stack, {sample, 0, after_run_index_});
}

void ProfileBuilder::add_folded_sample(std::string_view stack, ValuePair values) {
  enqueue_folded_stack(stack, {{values.after}, values.before, kBothSides});
}

void ProfileBuilder::defer_stack(std::span<const FrameId> stack) {
  enqueue_stack(stack, {{}, 0, kDeferred});
}

std::vector<NodeId> ProfileBuilder::take_deferred_nodes() {
  flush_queue();
  return std::exchange(deferred_nodes_, {});
}

std::span<FrameId> ProfileBuilder::enqueue_sample(const QueuedSample& sample,
                                                  std::size_t shared_count,
                                                  std::size_t added_count) {
  if (log_) {
    log_->stacks.push_back({sample, static_cast<std::uint32_t>(shared_count),
                            static_cast<std::uint32_t>(added_count)});
    return {log_->frames.extend(added_count), added_count};
  }
  queued_samples_.push_back(sample);
  return tree_builder_.enqueue_stack(shared_count, added_count);
}

void ProfileBuilder::enqueue_stack(std::span<const FrameId> stack, const QueuedSample& sample) {
  check_stack_depth(stack.size());
  if (is_queue_folded_) {
    flush_queue();
    splitter_.clear_stack();
    is_queue_folded_ = false;
  }
  if (log_) {
    std::ranges::copy(stack, enqueue_sample(sample, kWholeStack, stack.size()).data());
    return;
  }
  const Fingerprint key =
      compute_fingerprint({reinterpret_cast<const char*>(stack.data()), stack.size_bytes()});
  if (const NodeId leaf = leaf_by_stack_.find_id(key);
      leaf != FingerprintTable::kNotFound && leaf != kNoNode) {
    queued_samples_.emplace_back(sample).cached_leaf = leaf;
  } else {
    std::ranges::copy(stack, enqueue_sample(sample, 0, stack.size()).data());
    queued_keys_.push_back(key);
  }
  if (queued_samples_.size() == kStacksPerBatch) flush_queue();
}

void ProfileBuilder::enqueue_folded_stack(std::string_view stack, const QueuedSample& sample) {
  if (!is_queue_folded_) {
    flush_queue();
    is_queue_folded_ = true;
  }
  const std::size_t shared_count = splitter_.split_stack(stack);
  check_stack_depth(splitter_.get_depth());
  frame_keys_.intern_joined(
      splitter_.get_text(), splitter_.get_offsets().subspan(shared_count),
      enqueue_sample(sample, shared_count, splitter_.get_depth() - shared_count));
  if (queued_samples_.size() == kStacksPerBatch) flush_queue();
}

void ProfileBuilder::flush_queue() {
  constexpr std::size_t kMaxCachedStacks = 250'000;  // The most frequent ones are in by then.
  if (queued_samples_.empty()) return;
  const NodeId* leaf = tree_builder_.insert_batch(profile_.tree).data();
  for (std::size_t index = 0;
       index < queued_keys_.size() && leaf_by_stack_.size() < kMaxCachedStacks; ++index) {
    leaf_by_stack_.insert_id(queued_keys_[index], leaf[index]);
  }
  queued_keys_.clear();
  const NodeId node_count = profile_.tree.size();
  for (const auto& [sample, before_value, run_index, cached_leaf] : queued_samples_) {
    const NodeId node = cached_leaf != kNoNode ? cached_leaf : *leaf++;
    if (run_index == kDeferred) {
      deferred_nodes_.push_back(node);
      continue;
    }
    if (run_index == kBothSides) runs_[kBeforeRun].add_sample(node, {before_value}, node_count);
    runs_[run_index == kBothSides ? kAfterRun : run_index].add_sample(node, sample, node_count);
  }
  stack_count_ += queued_samples_.size();
  queued_samples_.clear();
}

void ProfileBuilder::add_line_value(FrameId leaf, std::uint32_t line, double value, Side side) {
  if (line == 0) return;
  if (log_) return log_->line_values.push_back({{leaf, line, value}, get_run_index(side)});
  runs_[get_run_index(side)].add_line_value({leaf, line, value});
}

MetricId ProfileBuilder::intern_metric(std::string_view name) {
  if (!metric_names_) metric_names_.emplace();
  const MetricId metric = kFirstMetricRun + metric_names_->intern(name);
  if (metric_names_->size() > limits::kMetrics) {
    throw LimitError("the file has more than {} metrics, the limit", limits::kMetrics);
  }
  if (metric == runs_.size()) runs_.emplace_back();
  return metric;
}

std::vector<std::string> ProfileBuilder::list_metrics() const {
  std::vector<std::string> names(runs_.size() - kFirstMetricRun);
  for (std::uint32_t id = 0; id < names.size(); ++id) names[id] = (*metric_names_)[id];
  return names;
}

void ProfileBuilder::skip_line(std::uint64_t line_number, std::string_view reason,
                               SkippedCost cost) {
  skipped_lines_.add_line(line_offset_ + line_number, reason, cost);
}

void ProfileBuilder::mark_incomplete(std::string warning) {
  profile_.is_incomplete = true;
  profile_.warnings.push_back(std::move(warning));
}

Run& ProfileBuilder::finish_run(Side side) {
  flush_queue();
  create_folded_frames();
  has_before_run_ = has_before_run_ || side == Side::kBefore;
  Run& run = runs_[get_run_index(side)].finish_run();
  run.side = side;
  return run;
}

void ProfileBuilder::check_tree_depth() const {
  const CallTree& tree = profile_.tree;
  if (!has_unchecked_depth_ || tree.size() <= limits::kStackDepth) return;
  FlatArray<std::uint32_t> depths(tree.size());
  for (NodeId node = 1; node < tree.size(); ++node) depths[node] = depths[tree[node].parent] + 1;
  check_stack_depth(std::ranges::max(depths));
}

Profile ProfileBuilder::build_profile() && {
  flush_queue();
  check_tree_depth();
  if (has_before_run_ || runs_[kBeforeRun].has_samples()) {
    profile_.runs.push_back(std::move(finish_run(Side::kBefore)));
  }
  profile_.runs.push_back(std::move(finish_run(Side::kAfter)));
  profile_.strings.merge_arena(std::move(frame_keys_.get_arena()));
  skipped_lines_.annotate_profile(profile_, stack_count_);
  return std::move(profile_);
}

}  // namespace flamediff

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/base/fingerprint_table.h"
#include "flamediff/base/limits.h"
#include "flamediff/profile/profile.h"
#include "flamediff/profile/run_builder.h"
#include "flamediff/profile/skipped_lines.h"
#include "flamediff/profile/stack_splitter.h"
#include "flamediff/profile/tree_builder.h"

namespace flamediff {

/// Throws LimitError if `depth` exceeds the limit. ProfileBuilder checks every stack; a reader
/// calls this only to stop before it has buffered an oversized one.
void check_stack_depth(std::size_t depth);

using MetricId = std::uint32_t;

/// What every reader writes to. It interns frames, batches tree insertions, sums repeated stacks,
/// enforces the limits and collects diagnostics. `side` is kBefore only in a file with two sides.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(std::string source) { profile_.source = std::move(source); }

  /// A builder for a worker thread. It only logs samples, for `replay_recording`.
  struct Recording {};
  explicit ProfileBuilder(Recording /*tag*/) : log_(std::in_place) {}

  /// For the metadata (`unit`, `metric`, `interval`, `notes`...) and to read back `frames`.
  [[nodiscard]] Profile& get_profile() { return profile_; }

  /// Returns one id for each distinct text, location and position. The views of `frame` need not
  /// outlive the call.
  FrameId intern_frame(const Frame& frame);
  FrameId intern_frame(std::string_view name, std::string_view location = {}) {
    return intern_frame(Frame{name, name, location});
  }

  /// Assigns the next id even if an equal frame exists, for files that number their frames.
  FrameId append_frame(const Frame& frame);

  /// Returns the child of `parent` for `frame`, which is added if it is missing.
  NodeId insert_node(NodeId parent, FrameId frame);

  /// Adds to the self cost of `node`.
  void add_sample(NodeId node, SampleValue sample, Side side = Side::kAfter);
  /// `stack` is root first.
  void add_sample(std::span<const FrameId> stack, SampleValue sample, Side side = Side::kAfter);
  /// `stack` is text such as `main;parse;lex`.
  void add_folded_sample(std::string_view stack, SampleValue sample);
  void add_folded_sample(std::string_view stack, ValuePair values);

  /// Queues a stack whose value is not known yet. `take_deferred_nodes` returns the leaf nodes
  /// of the stacks queued since its last call, in order, for `add_sample(NodeId, ...)`.
  void defer_stack(std::span<const FrameId> stack);
  [[nodiscard]] std::vector<NodeId> take_deferred_nodes();

  /// Attributes self cost, which `add_sample` also counts, to a source line. Ignores line 0.
  void add_line_value(FrameId leaf, std::uint32_t line, double value, Side side = Side::kAfter);

  /// For a file whose metrics are known only at its end. Each metric has its own run. The after
  /// side, in the samples that follow and in `build_profile`, is the current metric's.
  MetricId intern_metric(std::string_view name);
  void set_current_metric(MetricId metric) { after_run_index_ = metric; }
  [[nodiscard]] std::vector<std::string> list_metrics() const;

  /// Counts an unparsed line. All of them together give one warning.
  void skip_line(std::uint64_t line_number, std::string_view reason,
                 SkippedCost cost = SkippedCost::kUnbounded);
  /// Is added to the line numbers that follow.
  void set_line_offset(std::uint64_t line_offset) { line_offset_ = line_offset; }
  [[nodiscard]] const SkippedLines& get_skipped_lines() const { return skipped_lines_; }

  /// Records that part of the file is missing. `warning` names the file and the position.
  void mark_incomplete(std::string warning);

  /// Returns the run with all samples so far, to set `sampling` or `reporting_threshold` after
  /// the last one. By default `sampling` follows from the sample counts.
  Run& finish_run(Side side = Side::kAfter);

  /// Completes the queued samples.
  void flush_queue();

  /// Adds what the flushed recording builder `source` has logged since the last call.
  void replay_recording(ProfileBuilder& source);

  [[nodiscard]] Profile build_profile() &&;

 private:
  using RunIndex = std::uint32_t;
  static constexpr RunIndex kBeforeRun = 0;
  static constexpr RunIndex kAfterRun = 1;
  static constexpr RunIndex kFirstMetricRun = 2;
  static constexpr RunIndex kBothSides = std::numeric_limits<RunIndex>::max();
  static constexpr RunIndex kDeferred = kBothSides - 1;
  static constexpr std::uint32_t kWholeStack = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::size_t kStacksPerBatch = CallTree::kChainBatchSize;

  struct QueuedSample {
    SampleValue sample;
    double before_value;  ///< Only for kBothSides.
    RunIndex run_index;
    NodeId cached_leaf = kNoNode;  ///< If set, the stack is not in `tree_builder_`.
  };

  struct SampleLog {
    struct Stack {
      QueuedSample sample;
      std::uint32_t shared_count;  ///< Or kWholeStack, if it was not given as folded text.
      std::uint32_t added_count;
    };
    struct Line {
      LineValue line_value;
      RunIndex run_index;
    };

    FlatArray<Stack> stacks;
    FlatArray<FrameId> frames;  ///< The added frames of `stacks`.
    FlatArray<Line> line_values;
    FlatArray<FrameId> frame_map;  ///< To the ids of the builder that replays the log.
    std::vector<RunIndex> run_map;
  };

  [[nodiscard]] RunIndex get_run_index(Side side) const {
    return side == Side::kBefore ? kBeforeRun : after_run_index_;
  }
  FrameId intern_key(std::string_view key, const Frame& frame);
  void create_folded_frames();
  /// Returns the storage for the stack's added frames, which the caller fills.
  std::span<FrameId> enqueue_sample(const QueuedSample& sample, std::size_t shared_count,
                                    std::size_t added_count);
  void enqueue_stack(std::span<const FrameId> stack, const QueuedSample& sample);
  void enqueue_folded_stack(std::string_view stack, const QueuedSample& sample);
  void map_recorded_ids(ProfileBuilder& source);
  void check_tree_depth() const;

  Profile profile_;
  NameTable frame_keys_;  ///< By FrameId. Each key starts with the frame's text.
  std::string key_;
  StackSplitter splitter_;
  TreeBuilder tree_builder_;
  std::vector<QueuedSample> queued_samples_;
  /// A sampler sees the same stacks again and again, and one lookup of a whole stack replaces a
  /// cache miss at every fork of the tree.
  FingerprintTable leaf_by_stack_;
  std::vector<Fingerprint> queued_keys_;  ///< Of the whole stacks in `tree_builder_`.
  std::vector<NodeId> deferred_nodes_;
  std::vector<RunBuilder> runs_{kFirstMetricRun};
  RunIndex after_run_index_ = kAfterRun;
  std::optional<NameTable> metric_names_;
  std::optional<SampleLog> log_;
  std::uint64_t stack_count_ = 0;
  std::uint64_t line_offset_ = 0;
  SkippedLines skipped_lines_;
  bool has_before_run_ = false;
  bool has_unchecked_depth_ = false;
  bool is_queue_folded_ = false;
};

}  // namespace flamediff

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "flamediff/base/flat_array.h"
#include "flamediff/profile/call_tree.h"
#include "flamediff/profile/frame.h"
#include "flamediff/profile/name_table.h"
#include "flamediff/profile/unit.h"
#include "flamediff/profile/value_pair.h"

namespace flamediff {

/// The amount recorded for the stack that ends at `node`.
struct StackAmount {
  NodeId node;
  double amount;
};

/// The file does not say how many samples its amounts stand for.
struct UnknownWeight {
  bool operator==(const UnknownWeight&) const = default;
};
/// Every event was counted, so amounts have no sampling error.
struct ExactCounts {
  bool operator==(const ExactCounts&) const = default;
};
/// The amount that one sample stands for.
struct SampleWeight {
  double value;
  bool operator==(const SampleWeight&) const = default;
};
using SamplingModel = std::variant<UnknownWeight, ExactCounts, SampleWeight>;

/// Self cost at one source line. Lines are never part of a function's identity.
struct LineValue {
  FrameId frame;
  std::uint32_t line;
  double value;
};

/// One recording.
struct Run {
  Side side = Side::kAfter;
  std::string source;  ///< The name of its file. Set for comparison, since merging keeps only runs.
  /// Equal in the two runs of one round of interleaved recordings.
  std::optional<std::uint32_t> pair_index;
  FlatArray<StackAmount> stacks;
  /// Empty if the input has no lines. A frame and line may occur in several entries.
  FlatArray<LineValue> line_values;
  SamplingModel sampling;
  /// A report lists no function with less than this amount. Zero in other formats.
  double reporting_threshold = 0;
  /// The amount in stacks that `--focus` dropped.
  double excluded_value = 0;

  [[nodiscard]] double get_total() const;

  /// The amount that one sample stands for, or 0 if amounts are exact or the weight is unknown.
  [[nodiscard]] double get_sample_weight() const {
    const auto* const weight = std::get_if<SampleWeight>(&sampling);
    return weight != nullptr ? weight->value : 0;
  }

  /// Multiplies every amount, as a change of unit does.
  void scale(double factor);

  /// Adds up the entries that end at one node, of a tree with `node_count` nodes.
  void merge_duplicate_stacks(NodeId node_count);
};

/// How often a profile whose unit is samples took one.
struct SamplingInterval {
  double nanoseconds = 0;
};

/// The root frame that a reader puts on a stack whose outer callers the profiler dropped.
constexpr std::string_view kTruncatedRootName = "[truncated]";

/// A source file, module or root frame that has a different name on each side.
struct RenamedFile {
  std::string before;
  std::string after;
  std::vector<FrameId> functions;  ///< Those that both sides have. For a root, the root alone.
};

/// What is known about a profile besides its stacks.
struct ProfileMetadata {
  std::string source;       ///< The file's name, for messages.
  std::string_view format;  ///< Such as "pprof".
  std::string metric;       ///< Which of the file's measurements was read, if it names them.
  Unit unit;
  std::optional<SamplingInterval> interval;
  /// In nanoseconds, for sample counts that must not convert to time; 0 if unknown.
  double requested_period = 0;
  bool omits_callers = false;  ///< It lists functions alone, whatever was recorded.
  /// Self costs are measured, but call paths are inferred from caller-callee totals.
  bool has_estimated_paths = false;
  /// Part of the file is missing or unparsed, as `warnings` says, so no gate may pass on it.
  bool is_incomplete = false;

  std::vector<std::string> warnings;  ///< Trouble with the file, for stderr.
  std::vector<std::string> notes;     ///< Choices made in reading it, for the outputs.
};

/// What a file holds: one run, or two if it has both sides. After merging, every run.
struct Profile : ProfileMetadata {
  StringArena strings;
  FlatArray<Frame> frames;  ///< By FrameId. Until merging, two may be alike.
  CallTree tree;
  std::vector<Run> runs;
  std::vector<RenamedFile> renamed_files;  ///< Empty until merging.
};

}  // namespace flamediff

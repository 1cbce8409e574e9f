#include "flamediff/compat/collapse/collapse_perf.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

#include "flamediff/base/parallel.h"
#include "flamediff/command/inputs.h"
#include "flamediff/command/progress.h"
#include "flamediff/compat/collapse/inline_resolver.h"
#include "flamediff/compat/collapse/stack_counter.h"
#include "flamediff/formats/perf/perf_sample.h"
#include "flamediff/io/block_pipeline.h"
#include "flamediff/io/decode.h"
#include "flamediff/profile/skipped_lines.h"

namespace flamediff {
namespace {

/// A source line such as `add.c:12` or `fade (inlined)` can resemble a frame, but has no tab.
std::optional<PerfFrame> parse_body_frame(std::string_view line) {
  const std::optional<PerfFrame> frame = parse_perf_frame(line);
  const bool is_frame =
      frame && (line.starts_with('\t') || (!frame->symbol.empty() && !frame->module.empty()));
  return is_frame ? frame : std::nullopt;
}

/// Maps the lines of samples to text segments. Most lines repeat, so each is formatted once.
class SegmentCache {
 public:
  SegmentCache(const CollapseOptions& options, InlineResolver& resolver, StackCounter& counter,
               bool is_java)
      : options_(&options), resolver_(&resolver), counter_(&counter), is_java_(is_java) {}

  /// Sets `stack` to the segments of the frames of `sample`, in reverse order.
  void collect_segments(const PerfSample& sample, std::vector<StackCounter::SegmentId>& stack,
                        SkippedLines& skipped_lines) {
    constexpr std::size_t kMaxCachedLines = 1 << 18;  // A JIT compiler keeps creating addresses.
    if (parsed_lines_.size() > kMaxCachedLines)
      *this = {*options_, *resolver_, *counter_, is_java_};
    line_ids_.resize(sample.get_line_count());
    lines_.intern_joined(sample.body, sample.line_offsets, line_ids_);
    stack.clear();
    for (std::size_t index = 0; index < line_ids_.size(); ++index) {
      const ParsedLine line = get_parsed_line(line_ids_[index]);
      if (line.kind == LineKind::kFrame) {
        stack.push_back(line.segment);
      } else if (line.kind == LineKind::kSource && !stack.empty()) {
        stack.insert(stack.end() - 1, line.segment);
      } else if (line.kind == LineKind::kInvalid) {
        skipped_lines.add_line(sample.line_number + 1 + index, "expected a frame of the sample",
                               SkippedCost::kOneSample);
      }
    }
    if (!stack.empty() || sample.header.frame_text.empty()) return;
    const ParsedLine line =
        get_parsed_line(lines_.intern(std::string("\t").append(sample.header.frame_text)));
    if (line.kind == LineKind::kFrame) stack.push_back(line.segment);
  }

 private:
  enum class LineKind : std::uint8_t { kFrame, kSource, kIgnored, kInvalid };

  struct ParsedLine {
    LineKind kind;
    StackCounter::SegmentId segment = 0;
  };

  ParsedLine get_parsed_line(std::uint32_t line_id) {
    if (line_id == parsed_lines_.size()) parsed_lines_.push_back(parse_line(lines_[line_id]));
    return parsed_lines_[line_id];
  }

  ParsedLine parse_line(std::string_view line) {
    if (const std::optional<PerfFrame> frame = parse_body_frame(line)) {
      std::string names = options_->expand_inlined ? resolver_->get_names(*frame) : "";
      if (names.empty()) names = format_frame_names(*frame, is_java_, *options_);
      return {LineKind::kFrame, counter_->intern_segment(names)};
    }
    if (!line.starts_with(' ') && !line.starts_with('|')) return {LineKind::kInvalid};
    const std::string suffix = options_->include_source_lines ? format_source_suffix(line) : "";
    return suffix.empty() ? ParsedLine{LineKind::kIgnored}
                          : ParsedLine{LineKind::kSource, counter_->intern_segment(suffix)};
  }

  const CollapseOptions* options_;
  InlineResolver* resolver_;
  StackCounter* counter_;
  bool is_java_;
  NameTable lines_;
  FlatArray<ParsedLine> parsed_lines_;  ///< By id in `lines_`.
  std::vector<std::uint32_t> line_ids_;
};

class PerfCollapser {
 public:
  explicit PerfCollapser(const CollapseOptions& options)
      : options_(options),
        resolver_(options.include_inline_context),
        event_(options.event_filter),
        has_event_(!event_.empty()) {}

  void read_file(Input input) {
    SkippedLines skipped_lines;
    process_blocks(input, find_perf_sample_boundary, [&](const Block& block) {
      BlockResult result = collapse_block(block);
      block.wait_for_predecessors();
      skipped_lines.merge_lines(result.skipped_lines, input.get_line_number());
      input.advance_line_number(result.line_count);
      if (dropped_event_.empty()) dropped_event_ = result.dropped_event;
    });
    if (!skipped_lines.is_empty())
      result_.warnings.push_back("Ignored " + skipped_lines.describe_lines(input.get_name()));
  }

  FoldedRows finish_rows() && {
    if (!dropped_event_.empty() && options_.event_filter.empty()) {
      result_.warnings.push_back(
          fmt::format("Filtering for events of type: {0}; for {1}, use --event-filter={1}", event_,
                      dropped_event_));
    }
    std::vector<const StackCounter*> counters;
    for (const std::unique_ptr<Worker>& worker : workers_) {
      if (worker) counters.push_back(&worker->counter);
    }
    std::vector<RowList> lists(counters.size());
    parallel_for(lists.size(),
                 [&](std::size_t index) { lists[index] = counters[index]->build_row_list(); });
    result_.list = merge_row_lists(lists);
    return std::move(result_);
  }

 private:
  struct Worker {
    Worker(const CollapseOptions& options, InlineResolver& resolver)
        : native_cache(options, resolver, counter, false),
          java_cache(options, resolver, counter, true) {}

    StackCounter counter;
    SegmentCache native_cache;
    SegmentCache java_cache;
  };

  struct BlockResult {
    SkippedLines skipped_lines;
    std::uint64_t line_count = 0;
    std::string_view dropped_event;
  };

  void resolve_inlined_frames(std::string_view text) {
    std::vector<PerfFrame> frames;
    PerfSample sample;
    for (LineCursor lines(text); read_perf_sample(lines, sample, [](std::string_view) {});) {
      if (const auto frame = parse_perf_frame(sample.header.frame_text)) frames.push_back(*frame);
      for (std::size_t index = 0; index < sample.get_line_count(); ++index) {
        if (const auto frame = parse_body_frame(sample.get_line(index))) frames.push_back(*frame);
      }
    }
    resolver_.resolve_frames(frames);
  }

  bool is_event_selected(std::string_view event, const Block& block) {
    if (!has_event_) {
      block.wait_for_predecessors();  // One of them may have the first event.
      if (!has_event_) event_ = event;
      has_event_ = true;
    }
    return event == event_;
  }

  BlockResult collapse_block(const Block& block) {
    std::unique_ptr<Worker>& worker = workers_[block.worker_index];
    if (!worker) worker = std::make_unique<Worker>(options_, resolver_);
    if (options_.expand_inlined) resolve_inlined_frames(block.text);
    BlockResult result;
    LineCursor lines(block.text);
    const std::function<void(std::string_view)> skip_line = [&](std::string_view) {
      result.skipped_lines.add_line(lines.get_line_number(), "expected the header of a sample",
                                    SkippedCost::kOneSample);
    };
    std::string root_name;
    std::vector<StackCounter::SegmentId> stack;
    for (PerfSample sample; read_perf_sample(lines, sample, skip_line);) {
      const PerfHeader& header = sample.header;
      // As in the Perl script, tracepoints weigh 1, and all of them are kept by default.
      const bool is_tracepoint = !header.trailing_text.empty() && header.frame_text.empty();
      const bool has_event = !header.event.empty();
      if (has_event && (!is_tracepoint || !options_.event_filter.empty()) &&
          !is_event_selected(header.event, block)) {
        if (result.dropped_event.empty()) result.dropped_event = header.event;
        continue;
      }
      (header.command.starts_with("java") ? worker->java_cache : worker->native_cache)
          .collect_segments(sample, stack, result.skipped_lines);
      root_name.clear();
      append_root_name(root_name, header, options_);
      stack.push_back(worker->counter.intern_segment(root_name));
      std::ranges::reverse(stack);
      const std::uint64_t period = has_event && !is_tracepoint ? parse_digits(header.period) : 1;
      worker->counter.add_sample(stack, static_cast<double>(std::max<std::uint64_t>(period, 1)));
    }
    result.line_count = lines.get_line_number();
    return result;
  }

  const CollapseOptions& options_;
  InlineResolver resolver_;
  std::array<std::unique_ptr<Worker>, kMaxBlockWorkers> workers_;
  std::string event_;  ///< Constant once `has_event_` is set.
  std::atomic<bool> has_event_;
  std::string dropped_event_;
  FoldedRows result_;
};

}  // namespace

FoldedRows collapse_perf_script(const std::vector<std::string>& paths,
                                const CollapseOptions& options) {
  check_inputs(paths);
  Progress progress(paths);
  PerfCollapser collapser(options);
  for (const std::string& path : paths)
    collapser.read_file(decode_input(open_file(path, progress.get_byte_counter())));
  return std::move(collapser).finish_rows();
}

}  // namespace flamediff

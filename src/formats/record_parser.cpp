#include "flamediff/formats/record_parser.h"

#include <array>
#include <memory>

namespace flamediff {
namespace {

/// Parses blocks that are not next in order, and records their samples for later.
struct RecordingWorker {
  ProfileBuilder builder{ProfileBuilder::Recording{}};
  BlockParser parse_block;
};

}  // namespace

void parse_records(Input& input, FindRecordBoundary find_boundary, ProfileBuilder& builder,
                   const std::function<BlockParser(ProfileBuilder&)>& make_parser) {
  BlockParser parse_in_order = make_parser(builder);
  std::array<std::unique_ptr<RecordingWorker>, kMaxBlockWorkers> workers;
  process_blocks(input, find_boundary, [&](const Block& block) {
    std::unique_ptr<RecordingWorker>& worker = workers[block.worker_index];
    LineCursor lines(block.text);
    const auto finish_block = [&] {
      block.wait_for_predecessors();
      builder.set_line_offset(input.get_line_number());
      input.advance_line_number(lines.get_line_number());
    };
    try {
      if (block.is_next_in_order) {
        builder.set_line_offset(input.get_line_number());
        parse_in_order(lines);
      } else {
        if (!worker) {
          worker = std::make_unique<RecordingWorker>();
          worker->parse_block = make_parser(worker->builder);
        }
        worker->parse_block(lines);
        worker->builder.flush_queue();
      }
    } catch (const LimitError&) {
      finish_block();
      throw;
    }
    finish_block();
    if (!block.is_next_in_order) builder.replay_recording(worker->builder);
  });
  builder.set_line_offset(0);
}

}  // namespace flamediff

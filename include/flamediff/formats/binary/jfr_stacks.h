#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "flamediff/formats/binary/jfr_chunk.h"
#include "flamediff/profile/profile_builder.h"

namespace flamediff {

struct JfrStack {
  NodeId node = kRoot;
  FrameId leaf_frame = kNoFrame;
  std::uint32_t leaf_line = 0;  ///< 0 if unknown.
  bool is_truncated = false;
};

/// Resolves the stack traces in a chunk's constant pools, all of which must be indexed.
class JfrStackResolver {
 public:
  JfrStackResolver(const JfrChunk& chunk, ProfileBuilder& builder);

  /// Inserts the stack trace `key` into the tree. A missing one is the single frame `[unknown]`.
  JfrStack insert_stack(std::uint64_t key);

 private:
  FrameId get_method_frame(std::uint64_t method_key, std::uint64_t frame_type_key);
  [[nodiscard]] std::string read_symbol(std::uint64_t key) const;

  const JfrChunk& chunk_;
  ProfileBuilder& builder_;
  JfrRecordReader stack_trace_reader_;
  JfrRecordReader frame_reader_;
  JfrRecordReader method_reader_;
  JfrRecordReader class_reader_;
  JfrRecordReader symbol_reader_;
  std::unordered_map<std::uint64_t, std::string> frame_types_;
  bool is_async_profiler_;
  std::unordered_map<std::uint64_t, FrameId> frame_by_method_;
  std::vector<FrameId> frames_;
};

}  // namespace flamediff

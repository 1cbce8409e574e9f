#include "flamediff/formats/binary/jfr_stacks.h"

#include <algorithm>
#include <ranges>

namespace flamediff {

JfrStackResolver::JfrStackResolver(const JfrChunk& chunk, ProfileBuilder& builder)
    : chunk_(chunk),
      builder_(builder),
      stack_trace_reader_(chunk.find_type("jdk.types.StackTrace"), {"truncated", "frames"}),
      frame_reader_(chunk.find_type("jdk.types.StackFrame"), {"method", "lineNumber", "type"}),
      method_reader_(chunk.find_type("jdk.types.Method"), {"type", "name"}),
      class_reader_(chunk.find_type("java.lang.Class"), {"name"}),
      symbol_reader_(chunk.find_type("jdk.types.Symbol"), {"string"}),
      frame_types_(chunk.read_enumeration("jdk.types.FrameType", "description")),
      is_async_profiler_(std::ranges::contains(frame_types_ | std::views::values, "Kernel")) {}

std::string JfrStackResolver::read_symbol(std::uint64_t key) const {
  const auto symbol = symbol_reader_.read_constant(chunk_.get_bytes(), key);
  return symbol ? chunk_.read_string((*symbol)[0]) : std::string();
}

FrameId JfrStackResolver::get_method_frame(std::uint64_t method_key, std::uint64_t frame_type_key) {
  const auto [entry, is_new] = frame_by_method_.try_emplace(method_key);
  if (!is_new) return entry->second;
  const auto method = method_reader_.read_constant(chunk_.get_bytes(), method_key);
  if (!method) return entry->second = builder_.intern_frame("[unknown]");

  const auto java_class = class_reader_.read_constant(chunk_.get_bytes(), (*method)[0]);
  std::string class_name = java_class ? read_symbol((*java_class)[0]) : std::string();
  const std::string name = read_symbol((*method)[1]);
  const std::string& frame_type = frame_types_[frame_type_key];
  if (frame_type == "Kernel") return entry->second = builder_.intern_frame(name + "_[k]");
  // `Native` means a JNI method in the JDK. In async-profiler it means C, and the class is a
  // library.
  if (class_name.empty() || frame_type == "C++" || (frame_type == "Native" && is_async_profiler_)) {
    return entry->second = builder_.intern_frame(name, class_name);
  }
  std::ranges::replace(class_name, '/', '.');
  return entry->second = builder_.intern_frame(name.empty() ? class_name : class_name + "." + name);
}

JfrStack JfrStackResolver::insert_stack(std::uint64_t key) {
  JfrStack stack;
  frames_.clear();
  const auto trace = stack_trace_reader_.read_constant(chunk_.get_bytes(), key);
  if (trace && (*trace)[1] != 0) {
    stack.is_truncated = (*trace)[0] != 0;
    ByteReader reader = chunk_.get_bytes().seek_to((*trace)[1]);
    const std::uint64_t frame_count = read_jfr_integer(reader);
    reader.require_bytes(frame_count);
    check_stack_depth(frame_count);
    while (frames_.size() < frame_count) {
      const JfrRecordReader::Values frame = frame_reader_.read_record(reader);
      // A line is a 32-bit integer, and -1 if it is unknown.
      if (frames_.empty()) stack.leaf_line = std::max(static_cast<std::int32_t>(frame[1]), 0);
      frames_.push_back(get_method_frame(frame[0], frame[2]));
    }
  }
  if (frames_.empty()) frames_.push_back(builder_.intern_frame("[unknown]"));
  if (stack.is_truncated) frames_.push_back(builder_.intern_frame(kTruncatedRootName));
  stack.leaf_frame = frames_.front();
  for (const FrameId frame : frames_ | std::views::reverse) {
    stack.node = builder_.insert_node(stack.node, frame);
  }
  return stack;
}

}  // namespace flamediff

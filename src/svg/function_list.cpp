#include "flamediff/svg/function_list.h"

#include <algorithm>

namespace flamediff {

FunctionList::FunctionList(const Scene& scene, std::size_t extra_bytes)
    : number_by_frame_(scene.view.stacks.profile.frames.size()) {
  constexpr std::size_t kBytesPerFunction = 30;
  constexpr std::size_t kMaxCallersPerFinding = 10;
  const ComparisonView& view = scene.view;
  for (const Box& box : scene.layout.boxes) add_function(box.frame);
  for (const Finding& finding : scene.captions.findings) {
    add_function(finding.function);
    for (const CallEdge& edge : list_main_callers(view, finding.function, kMaxCallersPerFinding))
      add_function(edge.caller);
  }
  std::size_t byte_count = 0;
  // One more than can fit, so that a longer list always exceeds the budget.
  const std::size_t max_count = frames_.size() + extra_bytes / kBytesPerFunction + 1;
  has_every_function_ = std::ranges::all_of(rank_functions(view, max_count), [&](FrameId function) {
    if (contains(function)) return true;
    byte_count += view.frame(function).text.size() + kBytesPerFunction;
    if (byte_count <= extra_bytes) add_function(function);
    return byte_count <= extra_bytes;
  });
}

void FunctionList::add_function(FrameId frame) {
  if (contains(frame)) return;
  frames_.push_back(frame);
  number_by_frame_[frame] = static_cast<std::uint32_t>(frames_.size());
}

}  // namespace flamediff

#include "flamediff/match/frame_overlay.h"

#include "flamediff/base/parallel.h"

namespace flamediff {

void run_for_each_profile(std::span<const FrameOverlay> overlays,
                          const std::function<void(std::size_t)>& job) {
  std::size_t node_count = 0;
  for (const FrameOverlay& frames : overlays) node_count += frames.get_profile().tree.size();
  parallel_for_if_large(node_count / 4, overlays.size(), job);
}

}  // namespace flamediff

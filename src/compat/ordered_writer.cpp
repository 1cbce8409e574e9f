#include "flamediff/compat/ordered_writer.h"

#include <algorithm>
#include <atomic>

#include "flamediff/base/parallel.h"

namespace flamediff {

void write_blocks_in_order(
    std::size_t block_count,
    const std::function<void(std::size_t index, std::string& out)>& format_block, Sink& sink) {
  constexpr std::size_t kCancelledBit = std::size_t{1} << 63;
  constexpr std::size_t kMinBlocksPerThread = 2;
  std::atomic<std::size_t> next_index = 0;
  std::atomic<std::size_t> written_count = 0;
  const std::size_t thread_count =
      std::clamp<std::size_t>(block_count / kMinBlocksPerThread, 1, get_concurrency_limit());
  parallel_for(thread_count, [&](std::size_t) {
    try {
      std::string out;
      for (std::size_t index = next_index++; index < block_count; index = next_index++) {
        out.clear();
        format_block(index, out);
        std::size_t turn = 0;
        while ((turn = written_count) < index) written_count.wait(turn);
        if (turn != index) return;
        sink.write(out);
        ++written_count;
        written_count.notify_all();
      }
    } catch (...) {
      written_count |= kCancelledBit;
      written_count.notify_all();
      throw;
    }
  });
}

}  // namespace flamediff

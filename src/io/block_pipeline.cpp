#include "flamediff/io/block_pipeline.h"

#include <array>
#include <atomic>
#include <bit>
#include <exception>
#include <mutex>

#include "flamediff/base/parallel.h"

namespace flamediff {
namespace {

class BlockPipeline {
 public:
  BlockPipeline(Input& input, FindRecordBoundary find_boundary,
                const std::function<void(const Block&)>& process_block)
      : input_(input), find_boundary_(find_boundary), process_block_(process_block) {}

  void process_all_blocks() {
    constexpr std::size_t kSerialBlocks = 4;  // A small input does not pay for a thread.
    constexpr std::size_t kBlocksPerJob = 16;
    run_job(kSerialBlocks);
    // Jobs are short, so that a thread that has finished another input can join in.
    while (!has_ended_) parallel_for(kMaxBlockWorkers, [&](auto) { run_job(kBlocksPerJob); });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// Unwinds a block whose predecessor failed.
  struct Cancelled {};

  void run_job(std::size_t block_count) {
    std::unique_lock lock(input_mutex_);
    const auto worker_index = static_cast<std::size_t>(std::countr_one(busy_worker_bits_));
    busy_worker_bits_ |= 1U << worker_index;
    for (; block_count > 0 && !has_ended_; --block_count) process_next_block(worker_index, lock);
    busy_worker_bits_ &= ~(1U << worker_index);
  }

  /// `lock` is held on entry and on return.
  void process_next_block(std::size_t worker_index, std::unique_lock<std::mutex>& lock) {
    const std::uint32_t sequence_number = started_count_++;
    const auto wait_until_next = [&] {
      for (std::uint32_t count = 0; (count = finished_count_) != sequence_number;) {
        finished_count_.wait(count);
      }
    };
    const auto wait_for_predecessors = [&] {
      wait_until_next();
      if (failure_) throw Cancelled{};
    };
    std::exception_ptr failure;
    try {
      const std::string_view text = input_.read_block(buffers_[worker_index], find_boundary_);
      if (text.empty()) has_ended_ = true;
      lock.unlock();
      const bool is_next = finished_count_ == sequence_number && !failure_;
      if (!text.empty()) process_block_({text, worker_index, is_next, wait_for_predecessors});
    } catch (...) {
      failure = std::current_exception();
      has_ended_ = true;
    }
    const bool has_read_failed = lock.owns_lock();
    if (has_read_failed) lock.unlock();
    wait_until_next();
    if (failure && !failure_) {
      failure_ = failure;
      if (has_read_failed) input_.advance_line_number(1);  // The line that starts this block.
    }
    ++finished_count_;
    finished_count_.notify_all();
    lock.lock();
  }

  Input& input_;
  FindRecordBoundary find_boundary_;
  const std::function<void(const Block&)>& process_block_;
  std::array<PageBuffer, kMaxBlockWorkers> buffers_;
  std::mutex input_mutex_;  ///< Also guards `busy_worker_bits_` and `started_count_`.
  unsigned busy_worker_bits_ = 0;
  std::uint32_t started_count_ = 0;
  std::atomic<std::uint32_t> finished_count_ = 0;
  std::atomic<bool> has_ended_ = false;
  std::exception_ptr failure_;  ///< Accessed only by the block that is next in order.
};

}  // namespace

void process_blocks(Input& input, FindRecordBoundary find_boundary,
                    const std::function<void(const Block&)>& process_block) {
  BlockPipeline(input, find_boundary, process_block).process_all_blocks();
}

}  // namespace flamediff

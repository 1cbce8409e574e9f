#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "flamediff/base/sink.h"

namespace flamediff {

/// A block size that stays in the cache, and that a Sink passes on without copying.
constexpr std::size_t kOutputBlockBytes = std::size_t{384} << 10;

/// Calls `format_block` for each index below `block_count` on several threads, with an empty `out`,
/// and writes the results in index order.
void write_blocks_in_order(
    std::size_t block_count,
    const std::function<void(std::size_t index, std::string& out)>& format_block, Sink& sink);

}  // namespace flamediff

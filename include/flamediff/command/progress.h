#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

namespace flamediff {

/// During its lifetime, displays the number of bytes read: on a terminal's stderr, after one
/// second, and never in CI.
class Progress {
 public:
  explicit Progress(const std::vector<std::string>& paths);

  [[nodiscard]] std::atomic<std::uint64_t>* get_byte_counter() { return &bytes_read_; }

 private:
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::jthread display_;
};

}  // namespace flamediff

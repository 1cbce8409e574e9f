#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace flamediff {

/// Splits stacks such as `main;parse;lex` at semicolons. Adjacent lines share most of their
/// frames, so each stack is scanned only from where it differs from the previous one.
class StackSplitter {
 public:
  /// Returns how many leading frames `stack` shares with the previous stack. Stops scanning soon
  /// after `limits::kStackDepth` frames.
  std::size_t split_stack(std::string_view stack);

  /// Makes the previous stack empty.
  void clear_stack() { size_ = depth_ = 0; }

  [[nodiscard]] std::size_t get_depth() const { return depth_; }
  [[nodiscard]] const char* get_text() const { return text_.data(); }
  /// The offset of each frame in `get_text()`, and one past the last separator.
  [[nodiscard]] std::span<const std::uint32_t> get_offsets() const {
    return std::span(offsets_).first(depth_ + 1);
  }

 private:
  std::vector<char> text_;
  std::size_t size_ = 0;
  std::size_t depth_ = 0;
  std::vector<std::uint32_t> offsets_{0};
};

}  // namespace flamediff

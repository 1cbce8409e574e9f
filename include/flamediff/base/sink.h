#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace flamediff {

/// Gathers small writes into large ones. Nothing is passed on at destruction: call `flush`.
class Sink {
 public:
  using WriteFunction = std::function<void(std::string_view)>;

  explicit Sink(WriteFunction write_function) : write_function_(std::move(write_function)) {}

  /// Inlined, the copy of a literal is a store or two.
  [[gnu::always_inline]] void write(std::string_view text) {
    if (size_ + text.size() > kCapacity && !flush_for_text(text)) return;
    char* const destination = buffer_.get() + std::exchange(size_, size_ + text.size());
    std::char_traits<char>::copy(destination, text.data(), text.size());
  }

  void flush() { write_function_({buffer_.get(), std::exchange(size_, 0)}); }

 private:
  static constexpr std::size_t kCapacity = std::size_t{128} << 10;

  [[gnu::cold, gnu::noinline]] bool flush_for_text(std::string_view text) {
    flush();
    if (text.size() > kCapacity) write_function_(text);
    return text.size() <= kCapacity;
  }

  WriteFunction write_function_;
  // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would be zeroed first.
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kCapacity);
  std::size_t size_ = 0;
};

}  // namespace flamediff

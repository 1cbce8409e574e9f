#pragma once

#include <cassert>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace flamediff {

/// Zeroed memory that grows without copying, on huge pages once it is large.
class PageBuffer {
 public:
  PageBuffer() = default;
  PageBuffer(PageBuffer&& other) noexcept { swap(other); }
  PageBuffer& operator=(PageBuffer&& other) noexcept {
    PageBuffer(std::move(other)).swap(*this);
    return *this;
  }
  PageBuffer(const PageBuffer&) = delete;
  PageBuffer& operator=(const PageBuffer&) = delete;
  ~PageBuffer();

  /// Keeps the contents, but may move them. Throws std::bad_alloc.
  void grow(std::size_t bytes);

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  void swap(PageBuffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  void* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Has malloc keep its first megabytes on huge pages. Page faults are a quarter of a small diff.
void enable_heap_huge_pages();

/// A vector for millions of plain values. With std::vector, page faults and the copy at each
/// doubling cost more than the work done on the values.
template <typename T>
class FlatArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  FlatArray() = default;
  FlatArray(FlatArray&& other) noexcept
      : buffer_(std::move(other.buffer_)), size_(std::exchange(other.size_, 0)) {}
  FlatArray& operator=(FlatArray&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  FlatArray(const FlatArray&) = delete;
  FlatArray& operator=(const FlatArray&) = delete;
  ~FlatArray() = default;

  /// Every byte of the new values is zero.
  explicit FlatArray(std::size_t size) : size_(size) { reserve(size); }

  void reserve(std::size_t size) { buffer_.grow(size * sizeof(T)); }

  void push_back(const T& value) { *extend(1) = value; }

  /// For a large value that is filled in field by field, which is slow to copy right after.
  T& emplace_back() { return *new (extend(1)) T{}; }

  /// Adds `count` values for the caller to fill in, and returns the first.
  T* extend(std::size_t count) {
    if ((size_ + count) * sizeof(T) > buffer_.size()) reserve(2 * size_ + count + 64);
    return begin() + std::exchange(size_, size_ + count);
  }

  /// Drops the values from `size` on.
  void truncate(std::size_t size) {
    assert(size <= size_);
    size_ = size;
  }

  [[nodiscard]] T& operator[](std::size_t index) {
    assert(index < size_);
    return begin()[index];
  }
  [[nodiscard]] const T& operator[](std::size_t index) const {
    assert(index < size_);
    return begin()[index];
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() { return static_cast<T*>(buffer_.data()); }
  [[nodiscard]] T* end() { return begin() + size_; }
  [[nodiscard]] const T* begin() const { return static_cast<const T*>(buffer_.data()); }
  [[nodiscard]] const T* end() const { return begin() + size_; }

 private:
  PageBuffer buffer_;
  std::size_t size_ = 0;
};

}  // namespace flamediff

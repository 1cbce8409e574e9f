#include "flamediff/base/flat_array.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

// NOLINTBEGIN(*-no-malloc): this file is the allocator.

namespace flamediff {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;
/// Up to here memory comes from the heap, since mapping and unmapping it costs more than copying.
constexpr std::size_t kMaxHeapBytes = std::size_t{512} << 10;

}  // namespace

PageBuffer::~PageBuffer() {
  if (size_ > kMaxHeapBytes) {
    munmap(data_, size_);
  } else {
    std::free(data_);
  }
}

void PageBuffer::grow(std::size_t bytes) {
  if (bytes <= size_) return;
  PageBuffer grown;
  if (bytes <= kMaxHeapBytes) {
    grown.data_ = std::calloc(bytes, 1);
    if (grown.data_ == nullptr) throw std::bad_alloc();
  } else {
    bytes = (bytes + kHugePage - 1) / kHugePage * kHugePage;
    const bool is_mapped = size_ > kMaxHeapBytes;
    void* const mapped = is_mapped ? mremap(data_, size_, bytes, MREMAP_MAYMOVE)
                                   : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    madvise(mapped, bytes, MADV_HUGEPAGE);
    grown.data_ = mapped;
    if (is_mapped) {
      data_ = nullptr;
      size_ = 0;
    }
  }
  grown.size_ = bytes;
  if (size_ > 0) std::memcpy(grown.data_, data_, size_);
  swap(grown);
}

void enable_heap_huge_pages() {
  constexpr int kHeapBytes = 24 << 20;
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started yet.

  // Another thread's arena would not be on these pages, which makes a small diff a third slower.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, kHeapBytes + 1024);
  mallopt(M_TRIM_THRESHOLD, 4 * kHeapBytes);
  // NOLINTEND(concurrency-mt-unsafe)
  std::size_t size = kHeapBytes;
  void* const heap = std::malloc(size);
  void* start = heap;
  if (heap != nullptr && std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size, MADV_HUGEPAGE);
  std::free(heap);
  // What lies before the first huge page is never handed out.
  static const void* volatile const skipped = std::malloc(kHeapBytes - size);
  static_cast<void>(skipped);
}

// NOLINTEND(*-no-malloc)

}  // namespace flamediff

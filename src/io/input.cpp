#include "flamediff/io/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "flamediff/base/limits.h"
#include "flamediff/io/line_cursor.h"

namespace flamediff {
namespace {

/// Small enough that the parser finds a chunk still in the cache.
constexpr std::size_t kChunkBytes = std::size_t{128} << 10;
constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
constexpr std::size_t kMinReadBytes = 4096;
constexpr int kPipeBytes = 1 << 20;

std::string describe_line_limit() {
  return fmt::format("the line is longer than {} MiB, the limit", limits::kLineBytes >> 20);
}

}  // namespace

Input::Input(std::string name, ByteSource source, bool is_regular_file)
    : name_(std::move(name)), source_(std::move(source)), is_regular_file_(is_regular_file) {}

std::string_view Input::get_buffered_bytes() const {
  return {static_cast<const char*>(buffer_.data()) + start_, end_ - start_};
}

bool Input::read_chunk(std::size_t max_size) {
  if (has_ended_) return false;
  if (start_ > 0) {
    std::memmove(buffer_.data(), get_buffered_bytes().data(), end_ - start_);
    discarded_bytes_ += start_;
    end_ -= std::exchange(start_, 0);
  }
  if (end_ + max_size > buffer_.size()) buffer_.grow(end_ + end_ / 2 + kChunkBytes);
  const std::size_t size = source_({static_cast<char*>(buffer_.data()) + end_, max_size});
  end_ += size;
  has_ended_ = size == 0;
  return !has_ended_;
}

std::string_view Input::peek(std::size_t size) {
  while (end_ - start_ < size && read_chunk(kChunkBytes)) {
  }
  return get_buffered_bytes();
}

std::optional<std::string_view> Input::read_line() {
  ++line_number_;
  std::size_t size = get_buffered_bytes().find('\n');
  while (size == std::string_view::npos) {
    const std::size_t searched_bytes = end_ - start_;
    if (searched_bytes > limits::kLineBytes) {
      throw make_line_error(describe_line_limit());
    }
    if (!read_chunk(kChunkBytes)) break;
    size = get_buffered_bytes().find('\n', searched_bytes);
  }
  if (start_ == end_) {
    --line_number_;
    return std::nullopt;
  }
  is_line_unfinished_ = size == std::string_view::npos;
  std::string_view line = get_buffered_bytes().substr(0, size);
  consume(line.size() + (is_line_unfinished_ ? 0 : 1));
  return trim_line_encoding(line);
}

std::string_view Input::read_block(PageBuffer& storage, FindRecordBoundary find_boundary) {
  std::size_t size = 0;
  for (std::size_t window = kBlockBytes; size == 0;) {
    // Reading no further than the window leaves few bytes to move to the next block's buffer.
    while (end_ - start_ < window &&
           read_chunk(std::clamp(window - (end_ - start_), kMinReadBytes, kChunkBytes))) {
    }
    const std::string_view bytes = get_buffered_bytes().substr(0, window);
    if (bytes.empty()) return {};
    size = bytes.size() < window ? bytes.size() : find_boundary(bytes);
    if (size == 0 && window > limits::kLineBytes) throw LimitError("{}", describe_line_limit());
    window = std::min(2 * window, limits::kLineBytes + 1);
  }
  const std::string_view block = get_buffered_bytes().substr(0, size);
  consume(size);
  const std::string_view remainder = get_buffered_bytes();
  if (remainder.size() > size) {
    storage.grow(size);
    char* const copy = static_cast<char*>(storage.data());
    return {copy, block.copy(copy, size)};
  }
  storage.grow(std::max<std::size_t>(remainder.size(), 1));
  end_ = remainder.copy(static_cast<char*>(storage.data()), remainder.size());
  discarded_bytes_ += std::exchange(start_, 0);
  std::swap(buffer_, storage);
  return block;
}

Error Input::make_line_error(std::string_view reason) const {
  return Error("{}:{}: {}", name_, line_number_, reason);
}

Error Input::make_offset_error(std::uint64_t offset, std::string_view reason) const {
  return Error("{}: byte {}: {}", name_, offset, reason);
}

Input open_file(const std::string& path, std::atomic<std::uint64_t>* bytes_read) {
  const std::string name = path == "-" ? "stdin" : path;
  std::shared_ptr<std::FILE> file(stdin, [](std::FILE*) {});
  if (path != "-") {
    std::FILE* const opened = std::fopen(path.c_str(), "rbe");
    if (opened == nullptr) throw Error("{}: {}", name, get_errno_message());
    file.reset(opened, std::fclose);
  }
  fcntl(fileno(file.get()), F_SETPIPE_SZ, kPipeBytes);  // Fewer context switches, if it is a pipe.
  struct stat status{};
  fstat(fileno(file.get()), &status);
  return {name,
          [file, name, bytes_read](std::span<char> buffer) {
            ssize_t size = 0;
            while ((size = read(fileno(file.get()), buffer.data(), buffer.size())) < 0) {
              if (errno != EINTR) throw Error("{}: {}", name, get_errno_message());
            }
            if (bytes_read != nullptr) *bytes_read += static_cast<std::uint64_t>(size);
            return static_cast<std::size_t>(size);
          },
          path != "-" && S_ISREG(status.st_mode)};
}

Input open_bytes(std::string name, std::string_view bytes) {
  return {std::move(name), [bytes](std::span<char> buffer) mutable {
            const std::size_t size = bytes.copy(buffer.data(), buffer.size());
            bytes.remove_prefix(size);
            return size;
          }};
}

}  // namespace flamediff

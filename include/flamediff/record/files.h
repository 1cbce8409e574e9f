#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace flamediff {

/// A new directory under TMPDIR, removed with its contents on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  TemporaryDirectory(TemporaryDirectory&&) = delete;
  TemporaryDirectory& operator=(TemporaryDirectory&&) = delete;
  ~TemporaryDirectory();

  /// Returns the canonical path, which is the form that profilers record.
  [[nodiscard]] const std::filesystem::path& get_path() const { return path_; }

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string read_file_bytes(const std::filesystem::path& path);

void write_file_bytes(const std::filesystem::path& path, std::string_view bytes);

/// Returns the regular files in `directory` that are not empty, sorted by name.
[[nodiscard]] std::vector<std::filesystem::path> list_nonempty_files(
    const std::filesystem::path& directory);

}  // namespace flamediff

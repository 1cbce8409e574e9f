#pragma once

#include <string>

namespace flamediff {

/// A temporary file beside `target_path` that replaces it in `commit`. It is removed if it is
/// destroyed first, or if the process is interrupted. Safe to create while other threads run.
class AtomicFile {
 public:
  /// The file has the permissions of the target, or those of a new file. Throws std::system_error.
  explicit AtomicFile(std::string target_path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  AtomicFile(AtomicFile&&) = delete;
  AtomicFile& operator=(AtomicFile&&) = delete;
  ~AtomicFile();

  [[nodiscard]] int get_descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& get_temporary_path() const;

  /// Throws std::system_error if buffered data could not be written.
  void close_descriptor();
  void commit();

  /// Removes the temporary files of all uncommitted instances. Async-signal-safe.
  static void remove_temporary_files();

  struct Registration;

 private:
  std::string target_path_;
  Registration* registration_;
  int descriptor_ = -1;
};

}  // namespace flamediff

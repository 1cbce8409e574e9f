#include "flamediff/io/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#include "flamediff/base/error.h"

namespace flamediff {

/// An entry of a lock-free list. Entries are never freed, since a signal handler on any thread
/// may be reading them.
struct AtomicFile::Registration {
  std::string path;
  Registration* next;
  std::atomic<bool> is_pending = true;
};

namespace {

// NOLINTNEXTLINE(*-avoid-non-const-global-variables)
std::atomic<AtomicFile::Registration*> last_registration = nullptr;

AtomicFile::Registration* register_temporary_file(const std::string& target_path) {
  const std::string name = fmt::format(".flamediff-{}-{:x}", getpid(), std::random_device()());
  auto* const registration = new AtomicFile::Registration{
      std::filesystem::path(target_path).replace_filename(name), last_registration};
  while (!last_registration.compare_exchange_weak(registration->next, registration)) {
  }
  return registration;
}

}  // namespace

AtomicFile::AtomicFile(std::string target_path)
    : target_path_(std::move(target_path)), registration_(register_temporary_file(target_path_)) {
  struct stat target{};
  const bool has_target = stat(target_path_.c_str(), &target) == 0;
  const mode_t mode = has_target ? target.st_mode & ACCESSPERMS : DEFFILEMODE;
  descriptor_ = open(registration_->path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor_ < 0) {
    registration_->is_pending = false;
    throw std::system_error(errno, std::generic_category());
  }
  if (has_target) fchmod(descriptor_, mode);  // The umask applies only to a new target.
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (registration_->is_pending) unlink(registration_->path.c_str());
  registration_->is_pending = false;
}

const std::string& AtomicFile::get_temporary_path() const { return registration_->path; }

void AtomicFile::close_descriptor() {
  if (close(std::exchange(descriptor_, -1)) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
}

void AtomicFile::commit() {
  if (std::rename(registration_->path.c_str(), target_path_.c_str()) != 0) {
    throw Error("cannot replace {}: {}", target_path_, get_errno_message());
  }
  registration_->is_pending = false;
}

void AtomicFile::remove_temporary_files() {
  for (const Registration* entry = last_registration; entry != nullptr; entry = entry->next) {
    if (entry->is_pending) unlink(entry->path.c_str());
  }
}

}  // namespace flamediff

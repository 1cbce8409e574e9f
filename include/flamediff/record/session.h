#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flamediff/record/files.h"
#include "flamediff/record/recorder.h"
#include "flamediff/record/repository.h"

namespace flamediff {

struct SessionOptions {
  std::optional<std::string> base_revision;  ///< Without it, both sides use the current directory.
  std::optional<std::string> head_revision;  ///< Without it, the after side is the working tree.
  std::optional<CommandLine> build_command;
  CommandLine before_command;
  CommandLine after_command;
  const Profiler* profiler = nullptr;
  std::optional<std::string> profile_directory;  ///< Where to keep the recordings.
};

struct Recording {
  std::string path;
  Side side;
  std::uint32_t pair_index;
};

/// Checks out, builds and records both sides of a comparison.
class RecordingSession {
 public:
  /// Checks the profiler and creates the worktrees. `supervisor` must outlive the session.
  RecordingSession(SessionOptions options, const Supervisor& supervisor);

  void run_builds();
  void run_warm_ups();

  /// Records each side once. Even rounds start with the before side, odd rounds with the after
  /// side, so a linear drift of the machine cancels.
  [[nodiscard]] std::array<Recording, 2> record_round(
      std::uint32_t pair_index, const std::set<std::string>& decided_benchmarks);

  /// Returns the side's abbreviated commit id, or its command.
  [[nodiscard]] const std::string& get_side_name(Side side) const { return get_side(side).name; }

  /// Returns a sentence that names the commits, the commands, the profiler and `round_count`.
  [[nodiscard]] std::string describe_recording(std::uint32_t round_count) const;

  [[nodiscard]] std::vector<std::string> list_warnings() const;

  /// Returns the worktrees' paths, which profiles contain and reports should not.
  [[nodiscard]] std::vector<std::string> list_worktree_paths() const;

  /// Throws if `source_path`, from a profile of `side`, is a file of the user's working tree
  /// instead of the side's own copy: both sides would then measure the same code.
  void check_source_path(Side side, std::string_view source_path) const;

 private:
  struct SideState {
    CommandLine command;
    std::string name;
    std::string description;
    std::filesystem::path worktree;  ///< Empty without a base revision.
  };

  [[nodiscard]] const SideState& get_side(Side side) const {
    return side == Side::kBefore ? before_ : after_;
  }
  void check_out_sides();
  void create_profile_directories();
  [[nodiscard]] SubprocessOptions make_process_options(Side side, const CommandLine& command) const;
  [[nodiscard]] RecordingJob make_job(Side side, const std::filesystem::path& profile_path,
                                      const std::set<std::string>& decided_benchmarks) const;

  SessionOptions options_;
  const Supervisor& supervisor_;
  TemporaryDirectory temporary_directory_;
  std::optional<Repository> repository_;
  std::unique_ptr<Recorder> recorder_;
  std::filesystem::path profile_directory_;
  SideState before_;
  SideState after_;
  std::vector<std::string> warnings_;
};

/// Rewrites each path in `text` that is under `source_root` to the same path under `target_root`,
/// if that exists.
[[nodiscard]] std::string relocate_paths(std::string_view text, const std::string& source_root,
                                         const std::string& target_root);

}  // namespace flamediff

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "flamediff/record/supervisor.h"

namespace flamediff {

/// The git repository of the current directory. It only adds worktrees, and removes them on
/// destruction: the user's working tree, index and references are read, never written.
class Repository {
 public:
  /// Throws if the current directory is not in a repository. `supervisor` must outlive it.
  explicit Repository(const Supervisor& supervisor);
  Repository(const Repository&) = delete;
  Repository& operator=(const Repository&) = delete;
  Repository(Repository&&) = delete;
  Repository& operator=(Repository&&) = delete;
  ~Repository();

  [[nodiscard]] const std::filesystem::path& get_root() const { return root_; }

  /// Returns this process's environment without the variables, such as GIT_INDEX_FILE in a hook,
  /// that would direct a command in a worktree to the user's index.
  [[nodiscard]] const Environment& get_environment() const { return environment_; }

  /// Returns the id of the commit that `revision` names. `option` is for the error message.
  [[nodiscard]] std::string resolve_commit(const std::string& revision,
                                           std::string_view option) const;

  [[nodiscard]] std::string find_merge_base(const std::string& first_commit,
                                            const std::string& second_commit) const;

  /// Checks out `commit` in `directory`, with the submodules that the user has initialized.
  void check_out_commit(const std::string& commit, const std::filesystem::path& directory);

  /// Checks out HEAD in `directory`, and copies uncommitted changes and untracked files that are
  /// not ignored. Returns whether there were any.
  bool copy_working_tree(const std::filesystem::path& directory);

 private:
  struct Worktree {
    std::filesystem::path source;  ///< The working tree of the repository or submodule.
    std::filesystem::path directory;
  };

  [[nodiscard]] SubprocessOptions make_git_options(const std::filesystem::path& directory,
                                                   std::vector<std::string> arguments) const;
  [[nodiscard]] std::string run_git(const std::filesystem::path& directory,
                                    const std::vector<std::string>& arguments,
                                    std::string_view remedy = "") const;
  /// Without `commit`, copies the working tree, and returns whether it differs from HEAD.
  bool add_worktree(const Worktree& worktree, const std::optional<std::string>& commit);
  [[nodiscard]] bool copy_uncommitted_changes(const Worktree& worktree) const;

  const Supervisor& supervisor_;
  Environment environment_ = copy_environment();
  std::filesystem::path root_;
  std::vector<Worktree> worktrees_;
};

}  // namespace flamediff

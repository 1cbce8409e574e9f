#include "flamediff/record/repository.h"

#include <ranges>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFetchRemedy =
    "in a shallow or single-branch clone, fetch the missing history first (git fetch --unshallow, "
    "or fetch-depth in actions/checkout)";

std::string remove_final_newline(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

bool is_git_checkout(const fs::path& directory) { return fs::exists(directory / ".git"); }

}  // namespace

Repository::Repository(const Supervisor& supervisor) : supervisor_(supervisor) {
  root_ = fs::canonical(remove_final_newline(
      run_git(".", {"rev-parse", "--show-toplevel"},
              "--base needs a git repository; --before and --after compare two commands")));
  for (const char* const name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"}) {
    environment_.erase(name);
  }
}

Repository::~Repository() {
  // `git worktree prune` would also drop the user's own worktrees on unmounted disks.
  for (const Worktree& worktree : std::views::reverse(worktrees_)) {
    try {
      Subprocess(make_git_options(worktree.source,
                                  {"worktree", "remove", "--force", "--force", worktree.directory}))
          .wait_for_exit();
    } catch (const std::exception&) {
      continue;  // git prunes the entry later, since the directory is removed in any case.
    }
  }
}

SubprocessOptions Repository::make_git_options(const fs::path& directory,
                                               std::vector<std::string> arguments) const {
  // Without --no-optional-locks, `git status` rewrites the index.
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "-C", directory, "-c",
                                       "core.hooksPath=/dev/null"});
  return {.arguments = std::move(arguments), .environment = environment_};
}

std::string Repository::run_git(const fs::path& directory,
                                const std::vector<std::string>& arguments,
                                std::string_view remedy) const {
  return supervisor_.capture_stdout(make_git_options(directory, arguments),
                                    "git " + arguments.front(), remedy);
}

std::string Repository::resolve_commit(const std::string& revision, std::string_view option) const {
  return remove_final_newline(
      run_git(root_, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"},
              fmt::format("{} '{}' is not a commit here; {}", option, revision, kFetchRemedy)));
}

std::string Repository::find_merge_base(const std::string& first_commit,
                                        const std::string& second_commit) const {
  return remove_final_newline(
      run_git(root_, {"merge-base", first_commit, second_commit},
              fmt::format("the two commits have no common ancestor here; {}", kFetchRemedy)));
}

void Repository::check_out_commit(const std::string& commit, const fs::path& directory) {
  add_worktree({root_, directory}, commit);
}

bool Repository::copy_working_tree(const fs::path& directory) {
  return add_worktree({root_, directory}, std::nullopt);
}

bool Repository::add_worktree(const Worktree& worktree, const std::optional<std::string>& commit) {
  worktrees_.push_back(worktree);
  std::ignore = run_git(
      worktree.source, {"worktree", "add", "--detach", worktree.directory, commit.value_or("HEAD")},
      worktree.source == root_
          ? ""
          : fmt::format("run git fetch in the submodule {}", worktree.source.native()));
  const bool has_changes = !commit && copy_uncommitted_changes(worktree);

  // An entry is "MODE OBJECT STAGE\tPATH", and a submodule has mode 160000.
  const std::string index =
      run_git(commit ? worktree.directory : worktree.source, {"ls-files", "--stage", "-z"});
  for (std::string_view entries = index; !entries.empty();) {
    std::string_view entry = take_until(entries, '\0');
    if (!take_prefix(entry, "160000 ")) continue;
    const std::string submodule_commit(take_until(entry, ' '));
    take_until(entry, '\t');
    if (!is_git_checkout(worktree.source / entry)) continue;
    add_worktree({worktree.source / entry, worktree.directory / entry},
                 commit ? std::optional(submodule_commit) : std::nullopt);
  }
  return has_changes;
}

bool Repository::copy_uncommitted_changes(const Worktree& worktree) const {
  const std::string status = run_git(
      worktree.source, {"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"});
  // All removals come first, because a file may have been replaced by a directory.
  std::vector<std::string_view> changed_paths;
  for (std::string_view entries = status; !entries.empty();) {
    const std::string_view path = take_until(entries, '\0').substr(std::size("XY"));
    changed_paths.push_back(path);
    std::error_code ignored;
    fs::remove_all(worktree.directory / path, ignored);
  }
  for (const std::string_view path : changed_paths) {
    const fs::path source = worktree.source / path;
    const fs::file_status source_status = fs::symlink_status(source);
    // A directory is a submodule or another repository.
    if (!fs::is_regular_file(source_status) && !fs::is_symlink(source_status)) continue;
    const fs::path target = worktree.directory / path;
    if (fs::exists(fs::symlink_status(target))) continue;  // Listed as deleted and as untracked.
    fs::create_directories(target.parent_path());
    fs::copy(source, target, fs::copy_options::copy_symlinks);
  }
  return !changed_paths.empty();
}

}  // namespace flamediff

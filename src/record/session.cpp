#include "flamediff/record/session.h"

#include <unistd.h>

#include "flamediff/base/pattern.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kAbbreviatedCommitLength = 8;
constexpr std::size_t kMaxCommandColumns = 120;

std::string_view get_side_label(Side side) { return side == Side::kBefore ? "before" : "after"; }

std::string format_command(const CommandLine& command) {
  return format_single_line(replace_all(command.text, "\n", "; "), kMaxCommandColumns);
}

/// Searches the child's PATH, which may differ from the one that posix_spawnp would search.
std::string find_program(const SubprocessOptions& options) {
  const std::string& program = options.arguments.front();
  const auto variable = options.environment.find("PATH");
  if (program.contains('/') || variable == options.environment.end()) return program;
  for (std::string_view directories = variable->second; !directories.empty();) {
    const fs::path path =
        fs::path(options.working_directory) / take_until(directories, ':') / program;
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return path;
  }
  return program;
}

}  // namespace

std::string relocate_paths(std::string_view text, const std::string& source_root,
                           const std::string& target_root) {
  const auto is_path_character = [](char character) {
    return !std::string_view(" \t\n\"':;,=|&<>()").contains(character);
  };
  std::string result;
  while (true) {
    const std::size_t offset = text.find(source_root);
    if (offset == std::string_view::npos) return result.append(text);
    const bool starts_path = offset == 0 || !is_path_character(text[offset - 1]);
    result += text.substr(0, offset);
    text.remove_prefix(offset + source_root.size());
    const std::string suffix(take_leading(text, is_path_character));
    std::error_code ignored;
    const bool has_copy = starts_path && (suffix.empty() || suffix.starts_with('/')) &&
                          fs::exists(target_root + suffix, ignored);
    result += (has_copy ? target_root : source_root) + suffix;
  }
}

RecordingSession::RecordingSession(SessionOptions options, const Supervisor& supervisor)
    : options_(std::move(options)),
      supervisor_(supervisor),
      recorder_(options_.profiler->make_recorder()),
      before_{options_.before_command, format_command(options_.before_command)},
      after_{options_.after_command, format_command(options_.after_command)} {
  recorder_->check_profiler(supervisor_);
  if (options_.base_revision) check_out_sides();
  create_profile_directories();
}

void RecordingSession::check_out_sides() {
  Repository& repository = repository_.emplace(supervisor_);
  const std::string& base_revision = *options_.base_revision;
  const std::string base_commit = repository.resolve_commit(base_revision, "--base");
  const std::string head_commit =
      repository.resolve_commit(options_.head_revision.value_or("HEAD"), "--head");
  const std::string merge_base = repository.find_merge_base(base_commit, head_commit);

  // The names have equal lengths, since the size of the environment affects stack alignment.
  before_.worktree = temporary_directory_.get_path() / "base";
  after_.worktree = temporary_directory_.get_path() / "head";
  bool has_uncommitted_changes = false;
  if (options_.head_revision) {
    repository.check_out_commit(head_commit, after_.worktree);
  } else {
    has_uncommitted_changes = repository.copy_working_tree(after_.worktree);
  }
  repository.check_out_commit(merge_base, before_.worktree);

  before_.name = before_.description = merge_base.substr(0, kAbbreviatedCommitLength);
  after_.name = after_.description = head_commit.substr(0, kAbbreviatedCommitLength);
  if (!merge_base.starts_with(base_revision)) {
    before_.description +=
        fmt::format(" ({}{})", merge_base == base_commit ? "" : "merge base with ", base_revision);
  }
  if (has_uncommitted_changes) {
    after_.name += "-dirty";
    after_.description += " with uncommitted changes";
  } else if (merge_base == head_commit && before_.command.text == after_.command.text) {
    if (base_commit != head_commit) {
      throw Error("--base '{}' already contains {}, so both sides would be that commit",
                  base_revision, after_.name);
    }
    warnings_.push_back(fmt::format("Both sides are commit {}.", after_.name));
  }
}

void RecordingSession::create_profile_directories() {
  profile_directory_ = options_.profile_directory ? fs::absolute(*options_.profile_directory)
                                                  : temporary_directory_.get_path();
  fs::create_directories(profile_directory_);
  // Recordings of two invocations must not mix, and the earlier ones may be irreplaceable.
  const Pattern recording_name(R"(^(before|after)-\d+\.)", "--keep-profiles");
  for (const fs::directory_entry& entry : fs::directory_iterator(profile_directory_)) {
    if (recording_name.matches_text(entry.path().filename().native())) {
      throw Error(
          "--keep-profiles: {} exists; remove the earlier recordings or use another directory",
          entry.path().native());
    }
  }
}

SubprocessOptions RecordingSession::make_process_options(Side side,
                                                         const CommandLine& command) const {
  SubprocessOptions process{.arguments = command.arguments};
  if (!repository_) return process;
  const fs::path& root = repository_->get_root();
  const fs::path& worktree = get_side(side).worktree;
  const fs::path subdirectory = fs::current_path().lexically_relative(root);
  process.working_directory = subdirectory == "." ? worktree : worktree / subdirectory;
  if (!fs::is_directory(process.working_directory)) {
    throw Error("the directory {} does not exist in {}", subdirectory.native(),
                get_side(side).description);
  }
  // An absolute path into the user's working tree would run the same code on both sides.
  process.environment = repository_->get_environment();
  for (auto& [name, value] : process.environment) {
    if (name != "HOME") value = relocate_paths(value, root, worktree);
  }
  process.environment["PWD"] = process.working_directory;
  for (std::string& argument : process.arguments) {
    argument = relocate_paths(argument, root, worktree);
  }
  process.arguments.front() = find_program(process);
  return process;
}

void RecordingSession::run_builds() {
  if (!options_.build_command) return;
  for (const Side side : {Side::kBefore, Side::kAfter}) {
    supervisor_.run_process(make_process_options(side, *options_.build_command))
        .check_status(repository_ ? "--build of " + get_side(side).description : "--build");
    if (!repository_) break;  // Both sides share the directory.
  }
}

RecordingJob RecordingSession::make_job(Side side, const fs::path& profile_path,
                                        const std::set<std::string>& decided_benchmarks) const {
  const SideState& state = get_side(side);
  RecordingJob job{
      .supervisor = supervisor_,
      .side = side,
      .description = fmt::format("the benchmark '{}'{}{}", format_command(state.command),
                                 repository_ ? " in " : "", state.description),
      .process = make_process_options(side, state.command),
      .uses_shell = state.command.uses_shell,
      .scratch_directory = temporary_directory_.get_path() / "scratch",
      .profile_path = profile_path,
      .decided_benchmarks = decided_benchmarks};
  fs::remove_all(job.scratch_directory);
  fs::create_directory(job.scratch_directory);
  fs::remove(profile_path);

  if (!repository_) return job;
  const std::string& program = job.process.arguments.front();
  const bool is_native = options_.profiler->program_pattern.empty();
  const bool is_missing =
      program.contains('/') && !fs::exists(fs::path(job.process.working_directory) / program);
  const bool is_shared = is_native && options_.profiler->name != "custom" &&
                         program.starts_with(repository_->get_root().native() + '/') &&
                         !program.starts_with(state.worktree.native());
  if (is_missing || is_shared) {
    throw Error("{} does not exist in the worktree of {}; create it with --build",
                state.command.arguments.front(), state.description);
  }
  return job;
}

void RecordingSession::run_warm_ups() {
  const fs::path profile_path = temporary_directory_.get_path() / "warm-up";
  for (const Side side : {Side::kBefore, Side::kAfter}) {
    recorder_->run_warm_up(make_job(side, profile_path, {}));
  }
}

std::array<Recording, 2> RecordingSession::record_round(
    std::uint32_t pair_index, const std::set<std::string>& decided_benchmarks) {
  std::array<Recording, 2> recordings{{{.side = Side::kBefore, .pair_index = pair_index},
                                       {.side = Side::kAfter, .pair_index = pair_index}}};
  // Only complete rounds reach the profile directory.
  const auto get_staging_path = [&](Side side) {
    return temporary_directory_.get_path() / (side == Side::kBefore ? "profile-a" : "profile-b");
  };
  for (const std::uint32_t index : {pair_index % 2, 1 - pair_index % 2}) {
    const Side side = recordings.at(index).side;
    recorder_->record_profile(make_job(side, get_staging_path(side), decided_benchmarks));
  }
  for (Recording& recording : recordings) {
    recording.path =
        profile_directory_ / fmt::format("{}-{:02}{}", get_side_label(recording.side),
                                         pair_index + 1, options_.profiler->file_extension);
    fs::copy_file(get_staging_path(recording.side), recording.path);
  }
  return recordings;
}

std::string RecordingSession::describe_recording(std::uint32_t round_count) const {
  const std::string before_command = format_command(before_.command);
  const std::string after_command = format_command(after_.command);
  const std::string sides =
      !repository_ ? fmt::format("'{}' and '{}'", before_command, after_command)
      : before_.command.text == after_.command.text
          ? fmt::format("'{}' in {} and {}", before_command, before_.description,
                        after_.description)
          : fmt::format("'{}' in {} and '{}' in {}", before_command, before_.description,
                        after_command, after_.description);
  const std::string_view name = options_.profiler->name;
  return fmt::format("Recorded {} with {}, in {} round{}.", sides,
                     name == "custom" ? "the command's own profiler" : name, round_count,
                     round_count == 1 ? "" : "s");
}

std::vector<std::string> RecordingSession::list_warnings() const {
  std::vector<std::string> warnings = warnings_;
  warnings.append_range(recorder_->list_warnings());
  return warnings;
}

std::vector<std::string> RecordingSession::list_worktree_paths() const {
  if (!repository_) return {};
  return {before_.worktree, after_.worktree};
}

void RecordingSession::check_source_path(Side side, std::string_view source_path) const {
  std::string_view relative_path = source_path;
  if (!repository_ || !take_prefix(relative_path, repository_->get_root().native() + '/')) return;
  std::error_code ignored;
  if (!fs::is_regular_file(get_side(side).worktree / relative_path, ignored)) return;
  throw Error(
      "the benchmark in {} executed {} from the working tree instead of its own copy, as an "
      "editable install or a symbolic link causes; install the project with --build, or put its "
      "source directory on the module search path",
      get_side(side).description, source_path);
}

}  // namespace flamediff

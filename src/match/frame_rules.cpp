#include "flamediff/match/frame_rules.h"

#include "flamediff/base/hex_mask.h"
#include "flamediff/base/parallel.h"
#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

std::string_view mask_addresses(std::string_view text, StringArena& strings) {
  return text.contains("0x") ? strings.copy_string(mask_hex_numbers(text)) : text;
}

/// The pattern may be written for the whole text, or anchored to the function's name.
void apply_rename(Frame& frame, const Rename& rename, StringArena& strings) {
  std::string text(frame.text);
  std::string name(frame.name);
  std::string location(frame.location);
  const bool matches_text = rename.pattern.replace(text, rename.replacement);
  const bool matches_name = rename.pattern.replace(name, rename.replacement);
  if (!matches_text && !matches_name) return;
  if (!matches_text) text = replace_name(frame, name, strings).text;
  frame.text = strings.copy_string(text);
  frame.name = text.contains(name) ? strings.copy_string(name) : frame.text;
  if (frame.location_in_text && rename.pattern.replace(location, rename.replacement)) {
    frame.location = strings.copy_string(location);
  }
  if (text.empty()) frame.role = Role::kOmitted;
  if (frame.identity == Identity::kSequence) {  // The numbers may have changed.
    frame.identity = Identity::kText;
    RuleContext context{frame, strings, {}, CharacterSet(frame.name)};
    parse_sequence_numbers(context);
  }
}

FrameDialect detect_dialect(const Profile& profile) {
  constexpr std::size_t kSampleSize = 256;
  std::size_t frame_count = 0;
  std::size_t suffix_count = 0;
  std::optional<std::string_view> first_stem;
  bool has_distinct_stems = false;  // `port:80` and `port:443` alone are not lines.
  for (std::size_t id = 0; id < profile.frames.size();
       id += profile.frames.size() / kSampleSize + 1) {
    ++frame_count;
    const std::optional<std::string_view> stem = strip_line_suffix(profile.frames[id].text);
    if (!stem) continue;
    ++suffix_count;
    if (!first_stem) first_stem = stem;
    has_distinct_stems |= stem != first_stem;
  }
  return {.is_austin = profile.format.starts_with("Austin") || profile.format.starts_with("austin"),
          .has_line_suffixes = has_distinct_stems && 2 * suffix_count > frame_count};
}

/// Returns the sampled line that was dropped from `frame`, or 0.
std::uint32_t normalize_frame(Frame& frame, const NameOptions& options, FrameDialect dialect,
                              StringArena& strings) {
  std::uint32_t line = 0;
  if (!options.raw) {
    line = apply_builtin_rules(frame, strings, dialect);
  } else if (frame.location_in_text) {
    frame = append_position(frame, strings);
  }
  if (options.strip_hex) {
    frame.text = mask_addresses(frame.text, strings);
    frame.name = mask_addresses(frame.name, strings);
  }
  for (const Rename& rename : options.renames) apply_rename(frame, rename, strings);
  return line;
}

void collect_line_values(const Profile& profile, std::span<const std::uint32_t> line_by_frame,
                         Run& run) {
  FlatArray<std::uint32_t> entry_number_by_frame(profile.frames.size());  // The index plus 1.
  for (const StackAmount& stack : run.stacks) {
    const auto [parent, leaf] = profile.tree[stack.node];
    if (leaf == kNoFrame || line_by_frame[leaf] == 0) continue;
    if (profile.frames[leaf].role == Role::kOmitted) {  // Austin's `L12` belongs to its parent.
      if (parent == kRoot || line_by_frame[profile.tree[parent].frame] != 0) continue;
      run.line_values.push_back({profile.tree[parent].frame, line_by_frame[leaf], stack.amount});
    } else if (std::uint32_t& entry_number = entry_number_by_frame[leaf]; entry_number != 0) {
      run.line_values[entry_number - 1].value += stack.amount;
    } else {
      run.line_values.push_back({leaf, line_by_frame[leaf], stack.amount});
      entry_number = static_cast<std::uint32_t>(run.line_values.size());
    }
  }
}

}  // namespace

void apply_frame_rules(Profile& profile, const NameOptions& options) {
  constexpr std::size_t kFramesPerJob = 8192;
  const FrameDialect dialect = detect_dialect(profile);
  const std::size_t frame_count = profile.frames.size();
  FlatArray<std::uint32_t> line_by_frame(frame_count);
  std::vector<StringArena> arenas(frame_count / kFramesPerJob + 1);
  parallel_for(arenas.size(), [&](std::size_t job) {
    const std::size_t end = std::min(frame_count, (job + 1) * kFramesPerJob);
    for (std::size_t id = job * kFramesPerJob; id < end; ++id) {
      line_by_frame[id] = normalize_frame(profile.frames[id], options, dialect, arenas[job]);
    }
  });
  for (StringArena& arena : arenas) profile.strings.merge_arena(std::move(arena));

  if (std::ranges::none_of(line_by_frame, [](std::uint32_t line) { return line != 0; })) return;
  for (Run& run : profile.runs) {
    if (run.line_values.empty()) collect_line_values(profile, line_by_frame, run);
  }
}

}  // namespace flamediff

#include "flamediff/formats/pprof/pprof_locations.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "flamediff/base/pattern.h"
#include "flamediff/base/scan.h"

namespace flamediff::pprof {
namespace {

template <typename Record>
IdIndex index_records(const std::vector<Record>& records) {
  IdIndex index;
  for (const Record& record : records) {
    if (!index.add_id(record.id)) throw FormatError("two records have the same id");
  }
  return index;
}

std::uint32_t to_line_number(std::uint64_t line) {
  return line <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::uint32_t>(line) : 0;
}

FrameId intern_function(const Function& function, const Tables& tables, ProfileBuilder& builder) {
  std::string_view name = tables.get_string(function.name);
  if (name.empty()) name = tables.get_string(function.system_name);
  if (name.empty()) name = "[unknown]";
  Frame frame{name, name, tables.get_string(function.file)};
  frame.position.line = to_line_number(function.start_line);
  if (frame.position.line != 0) frame.identity = Identity::kDefinition;
  return builder.intern_frame(frame);
}

/// What pprof matches `drop_frames` against: no parameter list, and no PowerPC dot prefix.
std::string_view remove_parameter_list(std::string_view name) {
  take_prefix(name, ".");
  for (std::size_t index = 0; (index = name.find('(', index)) != std::string_view::npos; ++index) {
    const std::string_view prefix = name.substr(0, index);
    const std::string_view suffix = name.substr(index);
    if (!suffix.starts_with("(anonymous namespace)") &&
        !(prefix.ends_with("operator") && suffix.starts_with("()"))) {
      return prefix;
    }
  }
  return name;
}

}  // namespace

LocationTable::LocationTable(const Tables& tables, ProfileBuilder& builder)
    : location_indices_(index_records(tables.locations)) {
  const IdIndex mapping_indices = index_records(tables.mappings);
  const IdIndex function_indices = index_records(tables.functions);
  std::vector<FrameId> function_frames;
  function_frames.reserve(tables.functions.size());
  for (const Function& function : tables.functions) {
    function_frames.push_back(intern_function(function, tables, builder));
  }
  for (const Location& location : tables.locations) {
    const auto lines = std::span(tables.lines).subspan(location.first_line, location.line_count);
    for (const Line& line : lines | std::views::reverse) {
      const std::optional<std::uint32_t> function = function_indices.find_index(line.function);
      if (!function) throw FormatError("a location refers to a function that is missing");
      entries_.push_back({function_frames[*function], to_line_number(line.line)});
    }
    if (lines.empty()) {
      const std::optional<std::uint32_t> mapping = mapping_indices.find_index(location.mapping);
      const std::string_view file =
          mapping ? tables.get_string(tables.mappings[*mapping].file) : "";
      const std::string name = fmt::format("[{}]", file.empty() ? "unknown" : get_base_name(file));
      // The first mapping is the main binary.
      entries_.push_back({.frame = builder.intern_frame(name, file),
                          .is_unsymbolized_main = mapping.value_or(0) == 0});
    }
    entry_offsets_.push_back(static_cast<std::uint32_t>(entries_.size()));
  }
  mark_dropped_frames(tables, builder.get_profile());
  single_frames_.assign(2 * tables.locations.size() + 1, kNoFrame);
  for (std::size_t index = 0; index < tables.locations.size(); ++index) {
    const Location& location = tables.locations[index];
    const Entry& entry = entries_[entry_offsets_[index]];
    if (location.id < single_frames_.size() && location.line_count <= 1 && !entry.is_dropped) {
      single_frames_[location.id] = entry.frame;
    }
  }
}

void LocationTable::mark_dropped_frames(const Tables& tables, const Profile& profile) {
  if (tables.get_string(tables.drop_frames).empty()) return;
  const auto compile_pattern = [&](std::uint64_t expression) {
    return Pattern(fmt::format("^(?:{})$", tables.get_string(expression)), profile.source);
  };
  const Pattern drop = compile_pattern(tables.drop_frames);
  const Pattern keep = compile_pattern(tables.keep_frames);
  std::vector<bool> is_dropped;
  for (const Frame& frame : profile.frames) {
    const std::string_view name = remove_parameter_list(frame.name);
    is_dropped.push_back(drop.matches_text(name) && !keep.matches_text(name));
  }
  for (Entry& entry : entries_) entry.is_dropped = is_dropped[entry.frame];
}

std::uint32_t LocationTable::get_location_index(std::uint64_t id) const {
  if (const std::optional<std::uint32_t> index = location_indices_.find_index(id)) return *index;
  throw FormatError("a sample refers to a location that is missing");
}

LocationTable::Stack LocationTable::resolve_general_stack(
    std::span<const std::uint64_t> location_ids, std::vector<FrameId>& storage) const {
  storage.clear();
  std::uint32_t leaf_entry = 0;
  bool is_under_kept_frame = false;  // As in pprof, frames at the very root are never dropped.
  for (const std::uint64_t id : location_ids | std::views::reverse) {
    const std::uint32_t location = get_location_index(id);
    for (auto index = entry_offsets_[location]; index < entry_offsets_[location + 1]; ++index) {
      const Entry& entry = entries_[index];
      if (entry.is_dropped && is_under_kept_frame) return {storage, leaf_entry};
      is_under_kept_frame = !entry.is_dropped;
      storage.push_back(entry.frame);
      leaf_entry = index;
    }
    check_stack_depth(storage.size());
  }
  return {storage, leaf_entry};
}

LocationTable::Stack LocationTable::resolve_stack(std::span<const std::uint64_t> location_ids,
                                                  std::vector<FrameId>& storage) const {
  if (location_ids.empty()) return {};
  storage.resize(location_ids.size());
  FrameId* frame = storage.data() + storage.size();
  for (const std::uint64_t id : location_ids) {
    *--frame = id < single_frames_.size() ? single_frames_[id] : kNoFrame;
    if (*frame == kNoFrame) return resolve_general_stack(location_ids, storage);
  }
  return {storage, entry_offsets_[get_location_index(location_ids.front())]};
}

}  // namespace flamediff::pprof

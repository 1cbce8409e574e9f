#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/metric.h"

namespace flamediff {
namespace {

/// Takes the `@name[` that starts a map entry, and returns `@name`.
std::optional<std::string_view> take_map_name(std::string_view& line) {
  std::string_view rest = line;
  if (!take_prefix(rest, "@")) return std::nullopt;
  const std::size_t name_size = take_leading(rest, is_word_char).size() + 1;
  if (!take_prefix(rest, "[")) return std::nullopt;
  return std::exchange(line, rest).substr(0, name_size);
}

/// Takes the `]: VALUE` that ends a map entry, and returns the value. A histogram's is empty.
std::optional<std::string_view> take_map_value(std::string_view& line) {
  const std::size_t position = line.rfind("]:");
  if (position == std::string_view::npos) return std::nullopt;
  const std::string_view value = line.substr(position + 2);
  if (!value.empty() && !is_blank(value[0])) return std::nullopt;
  line = line.substr(0, position);
  return trim(value);
}

/// Whether a stack with this outermost frame is a kernel stack, on x86-64 or arm64.
bool is_kernel_entry_point(std::string_view name) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"entry_SYSCALL", "entry_SYSENTER", "asm_", "ret_from_fork", "el0_", "el0t_", "el1h_"});
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

class BpftraceParser {
 public:
  BpftraceParser(Input& input, const ReadOptions& options, ProfileBuilder& builder)
      : input_(input), options_(options), builder_(builder) {
    if (!options.metric.empty()) {
      selected_map_ = (options.metric.starts_with('@') ? "" : "@") + options.metric;
    }
  }

  void parse_output() {
    while (const std::optional<std::string_view> untrimmed_line = input_.read_line()) {
      std::string_view line = trim(*untrimmed_line);
      if (const std::optional<std::string_view> name = take_map_name(line)) {
        parse_entry(std::string(*name), line);
      }
    }
    if (!std::ranges::contains(stack_maps_, selected_map_)) {
      if (stack_maps_.empty())
        throw Error("{}: no bpftrace map has a stack key", input_.get_name());
      throw make_unknown_metric_error(input_, options_.metric, stack_maps_);
    }
    Profile& profile = builder_.get_profile();
    profile.metric = selected_map_;
    if (options_.metric.empty() && stack_maps_.size() > 1) {
      profile.notes.push_back(format_metric_note(selected_map_, stack_maps_));
    }
    if (constexpr std::size_t kDefaultMaxKeyCount = 4096; entry_count_ == kDefaultMaxKeyCount) {
      builder_.mark_incomplete(fmt::format(
          "{}: map {} has {} keys, bpftrace's default limit, so stacks were probably dropped; "
          "raise BPFTRACE_MAX_MAP_KEYS",
          input_.get_name(), selected_map_, entry_count_));
    }
  }

 private:
  /// `line` is the rest of the entry's first line.
  void parse_entry(const std::string& map_name, std::string_view line) {
    scalar_keys_.clear();
    frames_.clear();
    first_stack_size_ = 0;
    bool has_stack = false;
    std::optional<std::string_view> value = take_map_value(line);
    append_scalar_keys(line);
    while (!value) {
      line = read_entry_line();
      if (line.starts_with(',') || line.starts_with("]:")) {
        if (first_stack_size_ == 0) first_stack_size_ = frames_.size();
        value = take_map_value(line);
        append_scalar_keys(line);
      } else if (!line.empty()) {
        has_stack = true;
        if (selected_map_.empty() || selected_map_ == map_name) append_frame(line);
      }
    }
    if (has_stack) register_stack_map(map_name);
    if (selected_map_ == map_name) {
      add_entry(*value);
    } else if (selected_map_.empty()) {
      early_entries_.push_back({map_name, scalar_keys_, std::string(*value)});
    }
  }

  std::string_view read_entry_line() {
    const std::optional<std::string_view> line = input_.read_line();
    if (!line) throw input_.make_line_error("the file is cut off inside a map entry");
    if (std::string_view rest = trim(*line); take_map_name(rest)) {
      throw input_.make_line_error("expected the `]: VALUE` that ends the previous map entry");
    }
    return trim(*line);
  }

  /// The first map with a stack is the default. Its entries with empty stacks may precede that.
  void register_stack_map(const std::string& map_name) {
    if (stack_map_set_.intern(map_name) == stack_maps_.size()) stack_maps_.push_back(map_name);
    if (!selected_map_.empty()) return;
    selected_map_ = map_name;
    const std::vector<FrameId> frames = std::exchange(frames_, {});
    const std::size_t first_stack_size = std::exchange(first_stack_size_, 0);
    for (EarlyEntry& entry : std::exchange(early_entries_, {})) {
      if (entry.map_name != map_name) continue;
      std::swap(scalar_keys_, entry.scalar_keys);
      add_entry(entry.value);
      std::swap(scalar_keys_, entry.scalar_keys);
    }
    frames_ = frames;
    first_stack_size_ = first_stack_size;
  }

  void append_scalar_keys(std::string_view text) {
    while (!text.empty()) {
      const std::string_view key = trim(take_until(text, ','));
      if (!key.empty()) scalar_keys_.emplace_back(key);
    }
  }

  /// Parses `f+1`, `[inlined] f@file.c:12` or, in perf mode, `4011ce f+1 (module)`.
  void append_frame(std::string_view text) {
    std::string_view location;
    if (std::string_view rest = text;
        take_leading(rest, is_hex_digit).size() >= kMinAddressDigits && take_prefix(rest, " ")) {
      text = rest;
      location = take_parenthesized_suffix(text).value_or("");
    }
    take_prefix(text, "[inlined] ");
    std::uint32_t line_number = 0;
    std::string_view file = text.substr(std::min(text.rfind('@'), text.size()));
    if (const std::string_view digits = take_trailing(file, is_digit);
        !digits.empty() && take_suffix(file, ":") && take_prefix(file, "@")) {
      text = text.substr(0, text.rfind('@'));
      location = file;
      line_number = static_cast<std::uint32_t>(parse_digits(digits));
    }
    Frame frame{text, text, location};
    frame.position.line = line_number;
    frames_.push_back(builder_.intern_frame(frame));
    check_stack_depth(frames_.size());
  }

  /// Scalar keys become roots, ids first. The first stack is innermost, as in `[kstack, ustack]`,
  /// unless the second is recognisably the kernel's.
  void add_entry(std::string_view value) {
    if (!is_digits(value)) {
      throw input_.make_line_error(fmt::format(
          "map {} must hold non-negative integers, as from count() or sum()", selected_map_));
    }
    ++entry_count_;
    stack_.clear();
    std::ranges::stable_partition(scalar_keys_, is_digits);
    for (const std::string& key : scalar_keys_) {
      Frame frame{key, is_digits(key) ? "" : std::string_view(key)};
      frame.role = Role::kThread;
      stack_.push_back(builder_.intern_frame(frame));
    }
    if (first_stack_size_ < frames_.size() &&
        is_kernel_entry_point(builder_.get_profile().frames[frames_.back()].text)) {
      std::ranges::rotate(frames_,
                          frames_.begin() + static_cast<std::ptrdiff_t>(first_stack_size_));
    }
    stack_.append_range(frames_ | std::views::reverse);
    if (frames_.empty()) stack_.push_back(builder_.intern_frame("[no stack]"));
    builder_.add_sample(stack_, {static_cast<double>(parse_digits(value))});
  }

  struct EarlyEntry {
    std::string map_name;
    std::vector<std::string> scalar_keys;
    std::string value;
  };

  static constexpr std::size_t kMinAddressDigits = 4;

  Input& input_;
  const ReadOptions& options_;
  ProfileBuilder& builder_;
  std::string selected_map_;
  std::vector<std::string> stack_maps_;
  NameTable stack_map_set_;
  std::vector<EarlyEntry> early_entries_;  ///< Those before the first entry with a stack.
  std::size_t entry_count_ = 0;
  std::vector<std::string> scalar_keys_;
  std::vector<FrameId> frames_;  ///< Of all the entry's stacks, each leaf first.
  std::size_t first_stack_size_ = 0;
  std::vector<FrameId> stack_;
};

}  // namespace

DetectionScore score_bpftrace_header(const InputHeader& header) {
  if (!header.bytes.contains('@')) return DetectionScore::kNone;
  for (std::string_view bytes = header.bytes; !bytes.empty();) {
    std::string_view line = trim(take_until(bytes, '\n'));
    if (take_map_name(line) && (line.empty() || line.ends_with(',') || take_map_value(line))) {
      return DetectionScore::kStructure;
    }
  }
  return DetectionScore::kNone;
}

void parse_bpftrace(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  BpftraceParser(input, options, builder).parse_output();
}

}  // namespace flamediff

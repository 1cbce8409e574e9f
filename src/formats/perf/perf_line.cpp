#include "flamediff/formats/perf/perf_line.h"

#include <algorithm>
#include <utility>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

// perf right-aligns numbers in fields of these widths, which tells apart those with no label.
constexpr std::size_t kPeriodWidth = 10;
constexpr std::size_t kAddressWidth = 16;

bool is_timestamp(std::string_view word) {
  return take_suffix(word, ":") && is_digits(take_until(word, '.')) && is_digits(word);
}

bool is_task_id(std::string_view word) {
  const auto is_id = [](std::string_view id) { return is_digits(id) || id == "-1"; };
  return is_id(take_until(word, '/')) && (word.empty() || is_id(word));
}

bool is_cpu(std::string_view word) {
  return take_prefix(word, "[") && take_suffix(word, "]") && (is_digits(word) || word == "-01");
}

bool is_misc_field(std::string_view word) {
  return !word.empty() && word.find_first_not_of("KUHGgMESp") == std::string_view::npos;
}

/// The date or the clock time of `-F +tod`.
bool is_time_of_day(std::string_view word) {
  return word.size() >= 8 && (std::ranges::count(word, '-') == 2 || word[2] == ':') &&
         word.find_first_not_of("0123456789-:.") == std::string_view::npos;
}

/// Returns the last word and removes it if it passes `test`; otherwise returns an empty view.
template <typename Test>
std::string_view take_last_word_if(std::string_view& text, Test test) {
  std::string_view remaining = text;
  const std::string_view word = take_last_word(remaining);
  if (!test(word)) return {};
  text = remaining;
  return word;
}

/// Takes the period from the end of the fields of a header that has no time.
std::string_view take_period(std::string_view& fields) {
  std::string_view remaining = fields;
  const std::string_view digits = take_last_word_if(remaining, is_digits);
  if (digits.empty()) return {};
  const std::size_t padding = take_trailing(remaining, is_blank).size();
  std::string_view command = remaining;
  const std::string_view previous = take_last_word(command);
  const bool follows_id = is_cpu(previous) || (previous.contains('/') && is_task_id(previous));
  if (!follows_id && padding + digits.size() <= kPeriodWidth) return {};
  fields = remaining;
  return digits;
}

/// Parses `command pid/tid [cpu] misc tod` from the right, since a command may hold spaces.
void parse_task_fields(std::string_view fields, PerfHeader& header) {
  while (!take_last_word_if(fields, is_time_of_day).empty()) {
  }
  std::string_view remaining = fields;
  take_last_word_if(remaining, is_misc_field);
  const bool has_cpu = !take_last_word_if(remaining, is_cpu).empty();
  std::string_view ids = take_last_word_if(remaining, is_task_id);
  header.command = trim(has_cpu || !ids.empty() ? remaining : fields);
  if (ids.contains('/')) header.pid = take_until(ids, '/');
  header.tid = ids;
}

/// The end of `text` from its last right-aligned address. A data address may precede that one.
std::string_view find_aligned_frame(std::string_view text) {
  std::string_view frame;
  for (std::string_view remaining = text; !remaining.empty();) {
    const std::string_view field = remaining;
    const std::string_view word = take_first_word(remaining);
    if (field.size() - remaining.size() > kAddressWidth && !word.empty() &&
        word.size() <= kAddressWidth && std::ranges::all_of(word, is_hex_digit)) {
      frame = field;
    }
  }
  return frame;
}

void set_trailing_text(std::string_view text, PerfHeader& header) {
  header.trailing_text = trim(text);
  header.frame_text = find_aligned_frame(text);
  // Pasting can remove the alignment.
  if (header.frame_text.empty() && text.ends_with(')') && parse_perf_frame(text)) {
    header.frame_text = text;
  }
}

/// Parses `period event: trailing_text`.
void parse_event_fields(std::string_view fields, PerfHeader& header) {
  std::string_view remaining = fields;
  std::string_view word = take_first_word(remaining);
  if (is_digits(word)) {
    const bool is_address = fields.size() - remaining.size() > kAddressWidth;
    const std::string_view after_digits = remaining;
    const std::string_view digits = std::exchange(word, take_first_word(remaining));
    if (word.ends_with(':') || !is_address) {
      header.period = digits;
      fields = after_digits;
    }
  }
  if (take_suffix(word, ":") || word.starts_with("PERF_RECORD_")) {
    header.event = word;
    fields = remaining;
  }
  set_trailing_text(fields, header);
}

}  // namespace

std::optional<PerfHeader> parse_perf_header(std::string_view line) {
  constexpr std::size_t kMaxTaskFieldBytes = 256;
  line = trim(line);
  PerfHeader header;
  const auto parse_untimed_fields = [&](std::string_view fields) {
    header = {.period = take_period(fields)};
    parse_task_fields(fields, header);
    return !header.tid.empty() || !header.period.empty();
  };
  // A command may hold colons too, so an event counts only if a number precedes it.
  const std::string_view prefix = line.substr(0, kMaxTaskFieldBytes);
  for (std::size_t end = 0; (end = prefix.find(':', end) + 1) != 0;) {
    if (end < line.size() && !is_blank(line[end])) continue;
    std::string_view fields = line.substr(0, end);
    const std::string_view word = take_last_word(fields);
    if (is_timestamp(word)) {
      header = {.time = word.substr(0, word.size() - 1)};
      parse_task_fields(fields, header);
      parse_event_fields(line.substr(end), header);
      return header;
    }
    if (parse_untimed_fields(fields)) {
      header.event = word.substr(0, word.size() - 1);
      set_trailing_text(line.substr(end), header);
      return header;
    }
  }
  const std::size_t side_band_start = line.find("PERF_RECORD_");
  if (side_band_start != std::string_view::npos) {
    return PerfHeader{.event = line.substr(side_band_start)};
  }
  const std::string_view frame = find_aligned_frame(line);
  std::string_view fields = trim(line.substr(0, line.size() - frame.size()));
  if (take_suffix(fields, ":")) {
    header = {.event = take_last_word(fields)};
    header.command = trim(fields);
  } else if (!parse_untimed_fields(fields)) {
    return std::nullopt;
  }
  set_trailing_text(frame, header);
  return header;
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  line = trim(line);
  PerfFrame frame{.address = take_leading(line, is_hex_digit)};
  if (frame.address.empty() || (!line.empty() && !is_blank(line[0]))) return std::nullopt;
  frame.module = take_parenthesized_suffix(line).value_or("");
  frame.symbol = trim(line);
  return frame;
}

}  // namespace flamediff

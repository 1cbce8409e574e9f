#include "flamediff/formats/perf/perf_section.h"

#include <algorithm>
#include <cmath>

#include "flamediff/base/text.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/perf/perf_event.h"
#include "flamediff/formats/perf/perf_symbol.h"
#include "flamediff/io/line_cursor.h"

namespace flamediff {
namespace {

/// Removes the colour sequences of `--stdio-color`, and the no-break spaces of a web page.
std::string_view normalize_report_line(std::string_view line, std::string& storage) {
  if (!line.contains('\x1B') && !line.contains('\xC2')) return line;
  storage.clear();
  while (!line.empty()) {
    storage += take_until(line, '\x1B');
    if (!take_prefix(line, "[")) continue;
    take_leading(line, [](char c) { return is_digit(c) || c == ';'; });
    take_prefix(line, "m");
  }
  return storage = replace_all(storage, "\xC2\xA0", " ");
}

std::optional<std::string_view> find_text_after(std::string_view line, std::string_view label) {
  const std::size_t index = line.find(label);
  if (index == std::string_view::npos) return std::nullopt;
  return trim(line.substr(index + label.size()));
}

/// Splits `anon group { a, b }'` or `a, b'`. A comma within an event has no space after it.
std::vector<std::string> parse_event_list(std::string_view text) {
  if (text.contains('{')) take_until(text, '{');
  std::vector<std::string> events;
  do {
    take_leading(text, [](char c) { return !is_word_char(c); });
    events.emplace_back(take_leading(text, [](char c) { return c > ' ' && c != '\''; }));
    if (!events.back().ends_with(',')) break;
    events.back().pop_back();
  } while (events.size() < limits::kMetrics);
  return events;
}

/// Parses `Samples: 3K of event 'cycles'`.
std::optional<PerfSection> parse_section_title(std::string_view line) {
  std::optional<std::string_view> count = find_text_after(line, "Samples:");
  std::optional<std::string_view> events = find_text_after(line, " of event");
  if (!count || !events) return std::nullopt;
  take_prefix(*events, "s ");
  PerfSection section{.events = parse_event_list(*events)};
  section.sample_count = static_cast<double>(parse_digits(take_leading(*count, is_digit)));
  if (const std::size_t power = std::string_view("KMG").find(count->substr(0, 1)); power < 3) {
    section.sample_count *= std::pow(1000.0, static_cast<double>(power + 1));
  }
  return section;
}

bool resembles_report_row(std::string_view line, std::size_t event_count = 1) {
  return find_symbol_mark(line) != std::string_view::npos &&
         PerfColumns::infer_from_row(line, event_count).parse_row(line).has_value();
}

class PerfSectionReader {
 public:
  PerfSectionReader(Input& input, std::string_view requested_metric, ProfileBuilder& builder)
      : input_(input), requested_metric_(requested_metric), builder_(builder) {}

  std::vector<PerfSection> read_sections() && {
    std::string storage;
    while (const std::optional<std::string_view> raw_line = input_.read_line()) {
      const std::string_view line = normalize_report_line(*raw_line, storage);
      std::optional<PerfCallGraphs>& call_graphs = sections_.back().call_graphs;
      if (call_graphs ? call_graphs->parse_line(line) : trim(line).starts_with('|')) continue;
      if (!parse_metadata(trim(line))) parse_row(trim(line));
    }
    std::erase_if(sections_, [](const PerfSection& section) { return section.rows.empty(); });
    return std::move(sections_);
  }

 private:
  PerfSection& get_section_without_rows() {
    return sections_.back().rows.empty() ? sections_.back() : sections_.emplace_back();
  }

  bool parse_metadata(std::string_view line) {
    if (line.contains("Total Lost Samples:")) get_section_without_rows().starts_recording = true;
    if (std::optional<PerfSection> title = parse_section_title(line)) {
      PerfSection& section = get_section_without_rows();
      title->starts_recording = section.starts_recording;
      section = std::move(*title);
      const auto event = std::ranges::find_if(section.events, [&](const std::string& name) {
        return matches_requested_metric(get_event_metric(name, requested_metric_),
                                        requested_metric_);
      });
      if (event != section.events.end()) section.event_index = event - section.events.begin();
    }
    if (std::optional<std::string_view> count = find_text_after(line, "Event count (approx.):")) {
      get_section_without_rows().event_count = parse_digits(take_leading(*count, is_digit));
    } else if (std::optional<PerfColumns> columns = PerfColumns::parse_heading(line)) {
      get_section_without_rows().columns = std::move(columns);
    } else {
      return false;
    }
    return true;
  }

  void parse_row(std::string_view line) {
    PerfSection& section = sections_.back();
    const std::size_t event_count = section.events.size();
    if (!section.columns && resembles_report_row(line, event_count)) {
      section.columns = PerfColumns::infer_from_row(line, event_count);
    }
    if (!section.columns) return;
    section.columns->select_event(section.event_index, event_count);
    const std::optional<PerfRow> row = section.columns->parse_row(line);
    if (!row) {
      if (resembles_report_row(line, event_count)) {
        builder_.skip_line(input_.get_line_number(), "the row does not fit the table's columns");
      }
      return;
    }
    const bool has_symbol = section.columns->has_column("Symbol");
    if (section.rows.empty()) {
      section.first_line_number = input_.get_line_number();
      // Under a Children column, samples recur below every ancestor. Chains are a group leader's.
      if (has_symbol && !section.columns->has_column("Children") && section.event_index == 0) {
        section.call_graphs.emplace();
      }
    }
    std::vector<FrameId> frames;
    const FrameId command =
        row->command.empty() ? kNoFrame : intern_perf_command(row->command, builder_);
    if (has_symbol || !row->module.empty()) {
      append_perf_frames(row->symbol, row->module, builder_, frames);
    }
    section.rows.push_back({command, std::move(frames), row->percent, row->samples, row->period});
    if (section.call_graphs) section.call_graphs->begin_row(row->symbol, row->percent);
  }

  Input& input_;
  std::string_view requested_metric_;
  ProfileBuilder& builder_;
  std::vector<PerfSection> sections_{1};
};

}  // namespace

std::vector<PerfSection> read_perf_sections(Input& input, std::string_view requested_metric,
                                            ProfileBuilder& builder) {
  return PerfSectionReader(input, requested_metric, builder).read_sections();
}

DetectionScore score_perf_report_header(const InputHeader& header) {
  DetectionScore score = DetectionScore::kNone;
  if (header.json.is_json()) return score;
  std::string storage;
  for (LineCursor lines(header.bytes); lines.has_line();) {
    const std::string_view raw_line = lines.read_line();
    // A quick test, since the header of every input comes here.
    const std::string_view start = raw_line.substr(0, 32);
    if (!start.contains('%') && !start.contains("Samples:") && !start.contains("Overhead") &&
        !start.contains("Children")) {
      continue;
    }
    const std::string_view line = normalize_report_line(raw_line, storage);
    if (parse_section_title(line) || PerfColumns::parse_heading(line)) {
      return DetectionScore::kStructure;
    }
    if (resembles_report_row(line)) score = DetectionScore::kHeuristic;
  }
  return score;
}

}  // namespace flamediff

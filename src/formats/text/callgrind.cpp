#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "flamediff/base/number.h"
#include "flamediff/base/scan.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/metric.h"
#include "flamediff/formats/text/cost_graph.h"

namespace flamediff {
namespace {

/// Returns the position of the apostrophe that ends the first name of `leaf'2'caller'main`.
/// The apostrophe of a Rust lifetime, as in `Iter<'a, &'b T>`, is part of the name.
std::size_t find_context_separator(std::string_view context) {
  int bracket_depth = 0;
  for (std::size_t i = 1; i < context.size(); ++i) {
    const char previous = context[i - 1];
    if (context[i] == '<') ++bracket_depth;
    if (context[i] == '>' && previous != '-') --bracket_depth;
    if (context[i] != '\'') continue;
    if (bracket_depth <= 0 || !std::string_view("<& ").contains(previous)) return i;
  }
  return context.size();
}

/// Parses a decimal or `0x` hexadecimal number.
inline std::optional<std::uint64_t> parse_callgrind_number(std::string_view text) {
  std::uint64_t value = 0;
  // A constant base lets the compiler specialise each call.
  const bool is_hexadecimal = take_prefix(text, "0x");
  const auto [end, error] = is_hexadecimal ? std::from_chars(text.begin(), text.end(), value, 16)
                                           : std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// One of the three namespaces of compressed names: functions, files and objects.
class CompressedNames {
 public:
  CompressedNames() { names_.intern("???"); }

  /// Resolves `(7) name`, `(7)` or `name` to an index. Index 0 is Valgrind's name for unknown.
  std::uint32_t resolve_name(std::string_view text, const Input& input) {
    text = trim(text);
    if (!text.starts_with('(') || text.size() < 2 || !is_digit(text[1])) return names_.intern(text);
    const std::uint64_t id = parse_digits(take_until(text, ')').substr(1));
    if (!text.empty()) return index_by_id_[id] = names_.intern(trim(text));
    if (const auto entry = index_by_id_.find(id); entry != index_by_id_.end()) return entry->second;
    throw input.make_line_error(fmt::format("the name id ({}) is undefined", id));
  }

  std::string_view operator[](std::uint32_t index) const { return names_[index]; }

 private:
  NameTable names_;
  std::unordered_map<std::uint64_t, std::uint32_t> index_by_id_;
};

/// Collects costs by source line. Most lines of a file are distinct, and a hash table of them all
/// would dominate the parsing time, so only recent duplicates are merged, by a direct-mapped cache.
class LineCostCollector {
 public:
  void add_cost(FrameId frame, std::uint32_t line, double cost) {
    std::size_t& index = recent_indices_[(frame * 61 + line) % recent_indices_.size()];
    if (index >= values_.size() || values_[index].frame != frame || values_[index].line != line) {
      index = values_.size();
      values_.push_back({frame, line, 0});
    }
    values_[index].value += cost;
  }

  FlatArray<LineValue> take_values() { return std::move(values_); }

 private:
  std::array<std::size_t, 8192> recent_indices_{};
  FlatArray<LineValue> values_;
};

class CallgrindParser {
 public:
  CallgrindParser(Input& input, const ReadOptions& options, ProfileBuilder& builder)
      : input_(input), options_(options), builder_(builder) {}

  void parse_file() {
    while (const std::optional<std::string_view> untrimmed_line = input_.read_line()) {
      std::string_view line = trim(*untrimmed_line);
      if (line.empty() || line[0] == '#') continue;
      if (!is_letter(line[0])) {
        parse_cost_line(line);
        continue;
      }
      if (expects_call_cost_) throw input_.make_line_error("expected a cost line after calls=");
      const std::string_view key = take_leading(line, is_word_char);
      if (take_prefix(line, "=")) {
        parse_specification(key, line);
      } else if (take_prefix(line, ":")) {
        parse_header_line(key, trim(line));
      } else {
        throw input_.make_line_error("expected key=value, key: value or a cost line");
      }
    }
    check_end_of_part();
    add_stacks();
  }

 private:
  struct FunctionLocation {
    std::uint32_t name;
    std::uint32_t object;
    std::optional<std::uint32_t> file;  ///< Known once the function's own block was seen.
  };

  void parse_header_line(std::string_view key, std::string_view value) {
    if (key == "events") {
      select_event(value);
    } else if (key == "positions") {
      line_column_ = std::nullopt;
      for (position_count_ = 0; !value.empty(); ++position_count_) {
        if (take_first_word(value) == "line") line_column_ = position_count_;
      }
    } else if (key == "part") {
      if (part_cost_ > 0) check_end_of_part();
    } else if (key == "version" || key == "creator") {
      creator_ = key == "creator" || creator_.empty() ? value : creator_;
    } else if (key == "cmd") {
      has_command_ = true;
    } else if (key == "totals" || key == "summary") {
      parse_trailer(key, value);
    }
  }

  /// Each of these producers ends a part with a line whose absence shows a truncated file.
  /// Cachegrind is the one that writes `cmd:` but neither `version:` nor `creator:`.
  [[nodiscard]] std::string_view get_trailer_key() const {
    if (creator_.starts_with("callgrind-") || is_xtree()) return "totals";
    return is_xdebug() || (creator_.empty() && has_command_) ? "summary" : "";
  }

  [[nodiscard]] bool is_xdebug() const { return creator_.starts_with("xdebug"); }
  /// Valgrind's --xtree-memory reports, whose events count bytes (`totB`) or blocks (`totBk`).
  [[nodiscard]] bool is_xtree() const { return creator_.starts_with("xtree-"); }

  void parse_trailer(std::string_view key, std::string_view costs) {
    if (key != get_trailer_key()) return;
    // Xdebug's summary is measured separately from the functions' costs.
    const double total = take_selected_cost(costs);
    if (!is_xdebug() && total != part_cost_ && total < kMaxExactInteger) {
      throw input_.make_line_error(fmt::format(
          "the file is corrupt: {}: is {}, but the costs sum to {}", key, total, part_cost_));
    }
    has_trailer_ = true;
    part_cost_ = 0;
  }

  void check_end_of_part() const {
    if (expects_call_cost_) throw input_.make_line_error("the file is cut off after calls=");
    const std::string_view key = get_trailer_key();
    // Xdebug 2 writes the summary before the costs of {main}.
    if (key.empty() || (has_trailer_ && (part_cost_ == 0 || is_xdebug()))) return;
    throw input_.make_line_error(fmt::format("the file is cut off: its {}: line is missing", key));
  }

  /// Xdebug's event names carry their unit, as in `Time_(10ns)`.
  void select_event(std::string_view events) {
    Profile& profile = builder_.get_profile();
    const bool is_first_part = profile.metric.empty();
    if (is_first_part) profile.metric = options_.metric;
    std::vector<std::string> names;
    event_column_ = std::nullopt;
    while (!events.empty()) {
      const std::string_view event = take_first_word(events);
      names.emplace_back(event.substr(0, event.find("_(")));
      if (profile.metric.empty()) profile.metric = names.back();
      if (event_column_ || (names.back() != profile.metric && event != profile.metric)) continue;
      event_column_ = names.size() - 1;
      profile.metric = names.back();
      cost_scale_ = event.ends_with("_(10ns)") ? 10 : 1;
    }
    if (names.empty()) throw input_.make_line_error("events: names no event");
    if (!event_column_) throw make_unknown_metric_error(input_, profile.metric, names);
    if (is_first_part && options_.metric.empty() && names.size() > 1) {
      profile.notes.push_back(format_metric_note(profile.metric, names));
    }
  }

  void parse_specification(std::string_view key, std::string_view value) {
    if (key == "fn") {
      function_ = intern_function(functions_.resolve_name(value, input_), object_);
      function_file_ = file_;
      if (!locations_[*function_].file) locations_[*function_].file = file_;
    } else if (key == "fl" || key == "fi" || key == "fe") {
      file_ = files_.resolve_name(value, input_);
    } else if (key == "ob") {
      object_ = objects_.resolve_name(value, input_);
    } else if (key == "cfn") {
      callee_name_ = functions_.resolve_name(value, input_);
    } else if (key == "cob") {
      callee_object_ = objects_.resolve_name(value, input_);
    } else if (key == "calls") {
      if (!callee_name_) throw input_.make_line_error("calls= has no preceding cfn=");
      expects_call_cost_ = true;
    } else if (key == "cfi" || key == "cfl" || key == "jfi") {
      files_.resolve_name(value, input_);  // The line may define an id.
    } else if (key == "jfn") {
      functions_.resolve_name(value, input_);
    }
  }

  /// With --separate-callers a name is a whole calling context, and the calls form a tree once
  /// the recursion level is dropped. A plain name keeps its level, which breaks many cycles.
  std::uint32_t intern_function(std::uint32_t name, std::uint32_t object) {
    const auto [entry, is_new] = function_by_key_.try_emplace(std::uint64_t{object} << 32 | name);
    if (!is_new) return entry->second;
    const std::string_view context = functions_[name];
    const std::size_t leaf_size = find_context_separator(context);
    std::string_view callers = context.substr(leaf_size);
    if (std::string_view rest = callers; take_prefix(rest, "'") &&
                                         !take_leading(rest, is_digit).empty() &&
                                         (rest.empty() || rest[0] == '\'')) {
      callers = rest;
    }
    key_ = callers.empty() ? fmt::format("{}\n{}", context, object)
                           : fmt::format("{}{}", context.substr(0, leaf_size), callers);
    entry->second = function_keys_.intern(key_);
    if (entry->second == locations_.size()) {
      locations_.push_back({name, object});
      graph_.functions.push_back({kNoFrame});
    }
    return entry->second;
  }

  FrameId get_frame(std::uint32_t function) {
    FrameId& frame = graph_.functions[function].frame;
    if (frame != kNoFrame) return frame;
    const auto [name, object, file] = locations_[function];
    const std::string_view context = functions_[name];
    const std::string_view object_name = object != 0 ? objects_[object] : "";
    return frame = builder_.intern_frame(context.substr(0, find_context_separator(context)),
                                         file.value_or(0) != 0 ? files_[*file] : object_name);
  }

  void parse_cost_line(std::string_view line) {
    if (!function_) throw input_.make_line_error("a cost line precedes the first fn=");
    for (std::size_t column = 0; column < position_count_; ++column) {
      std::string_view position = take_first_word(line);
      if (position == "*") continue;
      const int sign = take_prefix(position, "+") ? 1 : take_prefix(position, "-") ? -1 : 0;
      const std::optional<std::uint64_t> number = parse_callgrind_number(position);
      if (!number) throw input_.make_line_error("expected a position such as 12, +3 or 0x4a0");
      if (column == line_column_) line_ = sign == 0 ? *number : line_ + sign * *number;
    }
    const double cost = take_selected_cost(line);
    if (std::exchange(expects_call_cost_, false)) return add_call(cost);
    if (cost == 0) return;
    part_cost_ += cost;
    graph_.functions[*function_].self_cost += cost * cost_scale_;
    // Lines of inlined code are in another file than the function.
    if (file_ == function_file_ && line_ != 0 && std::in_range<std::uint32_t>(line_)) {
      line_costs_.add_cost(get_frame(*function_), line_, cost * cost_scale_);
    }
  }

  /// Omitted trailing costs are zero. Negative ones, Xdebug 2's freed memory, count as zero.
  double take_selected_cost(std::string_view costs) const {
    if (!event_column_) throw input_.make_line_error("costs precede the events: line");
    for (std::size_t column = 0; column < *event_column_; ++column) take_first_word(costs);
    std::string_view text = take_first_word(costs);
    if (text.empty() || text == ".") return 0;
    const bool is_negative = take_prefix(text, "-");
    const std::optional<std::uint64_t> cost = parse_callgrind_number(text);
    if (!cost) throw input_.make_line_error("expected an integer cost");
    return is_negative ? 0 : static_cast<double>(*cost);
  }

  void add_call(double cost) {
    const std::uint32_t callee = intern_function(*callee_name_, callee_object_.value_or(object_));
    callee_object_.reset();
    const auto [entry, is_new] =
        call_by_key_.try_emplace(std::uint64_t{*function_} << 32 | callee, graph_.calls.size());
    if (is_new) graph_.calls.push_back({*function_, callee});
    graph_.calls[entry->second].inclusive_cost += cost;
  }

  void add_stacks() {
    Profile& profile = builder_.get_profile();
    profile.omits_callers = graph_.calls.empty();
    for (std::uint32_t function = 0; function < locations_.size(); ++function) get_frame(function);
    expand_cost_graph(std::move(graph_), builder_);
    if (profile.has_estimated_paths && creator_.starts_with("callgrind-")) {
      profile.notes.emplace_back("Callgrind records exact call paths with --separate-callers=100.");
    }
    SamplingModel sampling = ExactCounts{};
    if (is_xdebug() && profile.metric == "Time") {
      profile.unit = parse_unit(cost_scale_ > 1 ? "nanoseconds" : "microseconds");
      // Measured times vary between runs, so they get the noise test.
      sampling = SampleWeight{cost_scale_ > 1 ? 1000.0 : 1.0};
    } else if (is_xdebug() && profile.metric == "Memory") {
      profile.unit = parse_unit("bytes");
    } else if (is_xtree()) {
      profile.unit = parse_unit(profile.metric.ends_with('B') ? "bytes" : "blocks");
    } else {
      profile.unit = parse_unit(profile.metric == "Ir" ? "instructions" : profile.metric);
    }
    Run& run = builder_.finish_run();
    run.sampling = sampling;
    run.line_values = line_costs_.take_values();
  }

  Input& input_;
  const ReadOptions& options_;
  ProfileBuilder& builder_;

  std::string creator_;
  bool has_command_ = false;
  std::size_t position_count_ = 1;
  std::optional<std::size_t> line_column_ = 0;
  std::optional<std::size_t> event_column_;
  double cost_scale_ = 1;
  double part_cost_ = 0;  ///< The sum of self costs since the last trailer.
  bool has_trailer_ = false;

  CompressedNames functions_;
  CompressedNames files_;
  CompressedNames objects_;
  std::optional<std::uint32_t> function_;  ///< An index into `graph_.functions`.
  std::uint32_t function_file_ = 0;
  std::uint32_t file_ = 0;
  std::uint32_t object_ = 0;
  std::uint64_t line_ = 0;
  std::optional<std::uint32_t> callee_name_;
  std::optional<std::uint32_t> callee_object_;  ///< Applies to the next call only.
  bool expects_call_cost_ = false;

  LineCostCollector line_costs_;
  CostGraph graph_;
  std::vector<FunctionLocation> locations_;  ///< Parallel to `graph_.functions`.
  NameTable function_keys_;
  std::string key_;
  std::unordered_map<std::uint64_t, std::uint32_t> function_by_key_;
  std::unordered_map<std::uint64_t, std::size_t> call_by_key_;
};

}  // namespace

DetectionScore score_callgrind_header(const InputHeader& header) {
  for (std::string_view bytes = header.bytes; !bytes.empty();) {
    std::string_view line = trim(take_until(bytes, '\n'));
    if (line == "# callgrind format") return DetectionScore::kMagicNumber;
    if (line.empty() || line[0] == '#') continue;
    const std::string_view key = take_leading(line, is_word_char);
    if (key.empty() || !take_prefix(line, ":")) break;
    if (key == "events" && !is_digits(trim(line)) && !line.starts_with(':')) {
      return DetectionScore::kStructure;
    }
  }
  return DetectionScore::kNone;
}

void parse_callgrind(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  CallgrindParser(input, options, builder).parse_file();
}

}  // namespace flamediff

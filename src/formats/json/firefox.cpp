#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/formats/json/firefox_document.h"
#include "flamediff/formats/json/samply_symbols.h"
#include "flamediff/formats/metric.h"

namespace flamediff {
namespace {

constexpr int kLatestFirefoxVersion = 79;

// Where a table has `flags`, a cell is meaningful only if its bit is set.
constexpr std::size_t kFrameHasAddress = 1 << 1;
constexpr std::size_t kFrameHasLine = 1 << 4;
constexpr std::size_t kFunctionHasResource = 1 << 2;
constexpr std::size_t kFunctionHasSource = 1 << 3;
constexpr std::size_t kFunctionHasLine = 1 << 4;
constexpr std::size_t kFunctionHasColumn = 1 << 5;

std::optional<std::size_t> find_flagged_cell(const FirefoxColumn& column,
                                             const FirefoxColumn& flags, std::size_t flag,
                                             std::size_t row) {
  return (flags.find_index(row).value_or(flag) & flag) != 0 ? column.find_index(row) : std::nullopt;
}

struct FirefoxNativeFrameCounts {
  std::size_t total = 0;
  std::size_t unnamed = 0;
};

/// Inserts the stacks of one set of tables into the tree, as samples refer to them.
class FirefoxStackResolver {
 public:
  FirefoxStackResolver(const FirefoxDocument& document, const FirefoxTables& tables,
                       const std::optional<SamplySymbols>& symbols, ProfileBuilder& builder,
                       FirefoxNativeFrameCounts& native_counts)
      : document_(document),
        tables_(tables),
        strings_(tables.strings.empty() ? document.shared.strings : tables.strings),
        symbols_(symbols),
        builder_(builder),
        native_counts_(native_counts),
        node_by_stack_(tables.stack_frame.values.size(), kRoot),
        id_by_frame_(tables.frame_function.values.size(), kNoFrame) {}

  void add_sample(std::size_t stack, SampleValue sample) {
    builder_.add_sample(get_node(stack), sample);
    const std::size_t frame = *tables_.stack_frame.find_index(stack);
    const auto line =
        find_flagged_cell(tables_.frame_line, tables_.frame_flags, kFrameHasLine, frame);
    builder_.add_line_value(id_by_frame_[frame], static_cast<std::uint32_t>(line.value_or(0)),
                            sample.value);
  }

 private:
  std::size_t check_index(std::optional<std::size_t> index, std::size_t size,
                          std::string_view table_name) const {
    if (index && *index < size) return *index;
    throw Error("{}: the profile is corrupt: an index into {} is missing or out of range",
                builder_.get_profile().source, table_name);
  }

  [[nodiscard]] std::string_view get_string(std::optional<std::size_t> index) const {
    return strings_[check_index(index, strings_.size(), "stringArray")];
  }

  /// A parent precedes its children, which rules out cycles.
  [[nodiscard]] std::optional<std::size_t> find_parent(std::size_t stack) const {
    std::optional<std::size_t> parent = tables_.stack_prefix.find_index(stack);
    if (const std::size_t offset = tables_.stack_prefix_offset.find_index(stack).value_or(0)) {
      parent = stack - offset;
    }
    if (parent) check_index(parent, stack, "stackTable");
    return parent;
  }

  NodeId get_node(std::size_t stack) {
    check_index(stack, node_by_stack_.size(), "stackTable");
    std::optional<std::size_t> ancestor = stack;
    for (; ancestor && node_by_stack_[*ancestor] == kRoot; ancestor = find_parent(*ancestor)) {
      pending_stacks_.push_back(*ancestor);
    }
    NodeId node = ancestor ? node_by_stack_[*ancestor] : kRoot;
    for (; !pending_stacks_.empty(); pending_stacks_.pop_back()) {
      const std::size_t frame = check_index(tables_.stack_frame.find_index(pending_stacks_.back()),
                                            id_by_frame_.size(), "frameTable");
      if (id_by_frame_[frame] == kNoFrame) id_by_frame_[frame] = intern_frame(frame);
      node = node_by_stack_[pending_stacks_.back()] =
          builder_.insert_node(node, id_by_frame_[frame]);
    }
    return node;
  }

  FrameId intern_frame(std::size_t frame) {
    const std::size_t function = check_index(tables_.frame_function.find_index(frame),
                                             tables_.function_name.values.size(), "funcTable");
    const auto find_function_cell = [&](const FirefoxColumn& column, std::size_t flag) {
      return find_flagged_cell(column, tables_.function_flags, flag, function);
    };
    const auto find_native_cell = [&](const FirefoxColumn& column) {
      return find_flagged_cell(column, tables_.frame_flags, kFrameHasAddress, frame);
    };
    const std::string_view name = get_string(tables_.function_name.find_index(function));
    const auto resource = find_function_cell(tables_.function_resource, kFunctionHasResource);
    const auto library = find_native_cell(tables_.frame_library).or_else([&] {
      return tables_.resource_library.find_index(resource);
    });
    if (library && *library < document_.libraries.size()) {
      return intern_native_frame(name, document_.libraries[*library],
                                 find_native_cell(tables_.frame_address));
    }
    const auto source = find_function_cell(tables_.function_source, kFunctionHasSource);
    const auto file = document_.shared.source_file.find_index(source)
                          .or_else([&] { return tables_.function_file.find_index(function); })
                          .or_else([&] { return tables_.resource_name.find_index(resource); });
    if (!file) return builder_.intern_frame(name);

    // Script functions are named as in V8 profiles: their names alone are often not unique.
    const std::string text = fmt::format("{} {}", name, get_string(file));
    Frame script_frame{text, name, get_string(file)};
    script_frame.location_in_text = script_frame.text_is_synthetic = true;
    // CPython has no column, and its line is that of the first sample, not of the definition.
    const auto line = find_function_cell(tables_.function_line, kFunctionHasLine);
    if (const auto column = find_function_cell(tables_.function_column, kFunctionHasColumn);
        line && column) {
      script_frame.identity = Identity::kDefinition;
      script_frame.position = {*line, static_cast<std::uint32_t>(*column)};
    }
    return builder_.intern_frame(script_frame);
  }

  /// samply names a function by its address unless it is told to resolve symbols.
  FrameId intern_native_frame(std::string_view name, const FirefoxLibrary& library,
                              std::optional<std::size_t> address) {
    ++native_counts_.total;
    if (!name.starts_with("0x")) return builder_.intern_frame(name, library.name);
    if (symbols_ && address) {
      const auto symbol =
          symbols_->find_symbol(library.breakpad_id, static_cast<std::uint32_t>(*address));
      if (symbol) return builder_.intern_frame(*symbol, library.name);
    }
    ++native_counts_.unnamed;
    return builder_.intern_frame(fmt::format("[{}]", library.name), library.name);
  }

  const FirefoxDocument& document_;
  const FirefoxTables& tables_;
  const std::vector<std::string>& strings_;
  const std::optional<SamplySymbols>& symbols_;
  ProfileBuilder& builder_;
  FirefoxNativeFrameCounts& native_counts_;
  std::vector<NodeId> node_by_stack_;
  std::vector<FrameId> id_by_frame_;
  std::vector<std::size_t> pending_stacks_;
};

/// The metrics are the threads' weight types, and `cpu` if they have CPU times. That one is the
/// default, because samples are also taken while a thread is blocked.
void select_firefox_metric(const FirefoxDocument& document, const Input& input,
                           const ReadOptions& options, Profile& profile) {
  std::vector<std::string> names;
  const auto has_cpu_time = [](const FirefoxThread& thread) {
    return std::ranges::any_of(thread.sample_cpu_delta.values,
                               [](double time) { return time > 0; });
  };
  if (!document.cpu_delta_unit.empty() && std::ranges::any_of(document.threads, has_cpu_time)) {
    names.emplace_back("cpu");
  }
  for (const char* const type : {"samples", "tracing-ms", "bytes"}) {
    const auto has_samples = [&](const FirefoxThread& thread) {
      return thread.weight_type == type && !thread.sample_stack.values.empty();
    };
    if (std::ranges::any_of(document.threads, has_samples)) names.emplace_back(type);
  }
  if (names.empty()) throw Error("{}: this Firefox Profiler file has no samples", input.get_name());
  profile.metric = options.metric.empty() ? names.front() : options.metric;
  if (!std::ranges::contains(names, profile.metric)) {
    throw make_unknown_metric_error(input, options.metric, names);
  }
  if (options.metric.empty() && names.size() > 1) {
    profile.notes.push_back(format_metric_note(profile.metric, names));
  }
  std::string_view unit = profile.metric == "cpu" ? document.cpu_delta_unit : profile.metric;
  take_prefix(unit, "tracing-");
  take_prefix(unit, "variable CPU ");
  profile.unit = parse_unit(unit == "µs" ? "us" : unit);
  if (const double milliseconds = document.interval_milliseconds;
      profile.metric == "samples" && milliseconds >= 1e-6 && milliseconds < 1e9) {
    // CPython states the interval that it measured.
    profile.interval = SamplingInterval{milliseconds * 1e6};
  }
}

void add_thread_samples(const FirefoxThread& thread, const Profile& profile,
                        FirefoxStackResolver& resolver) {
  const bool is_cpu = profile.metric == "cpu";
  if (!is_cpu && thread.weight_type != profile.metric) return;
  const std::vector<double>& values =
      (is_cpu ? thread.sample_cpu_delta : thread.sample_weight).values;
  const std::size_t sample_count = thread.sample_stack.values.size();
  if (!values.empty() && values.size() != sample_count) {
    throw Error("{}: the profile is corrupt: a thread has {} samples but {} weights",
                profile.source, sample_count, values.size());
  }
  for (std::size_t i = 0; i < sample_count; ++i) {
    const std::optional<std::size_t> stack = thread.sample_stack.find_index(i);
    const double value = !values.empty() ? values[i] : is_cpu ? 0 : 1;
    if (stack && value > 0) {
      resolver.add_sample(*stack, {value, profile.metric == "samples" ? value : 1});
    }
  }
}

}  // namespace

DetectionScore score_firefox_header(const InputHeader& header) {
  const JsonOutline& json = header.json;
  return json.has_path("meta.preprocessedProfileVersion") || json.has_path("shared.stringArray") ||
                 json.has_path("threads[].funcTable")
             ? DetectionScore::kStructure
             : DetectionScore::kNone;
}

void parse_firefox(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  const FirefoxDocument document = parse_firefox_document(input);
  Profile& profile = builder.get_profile();
  select_firefox_metric(document, input, options, profile);
  if (document.version > kLatestFirefoxVersion) {
    profile.warnings.push_back(fmt::format(
        "{}: Firefox Profiler format version {} is newer than {}, the latest that flamediff knows",
        input.get_name(), document.version, kLatestFirefoxVersion));
  }
  std::optional<SamplySymbols> symbols;
  if (!document.is_symbolicated) symbols = SamplySymbols::load_for_profile(input.get_name());

  FirefoxNativeFrameCounts native_counts;
  FirefoxStackResolver shared_resolver(document, document.shared, symbols, builder, native_counts);
  for (const FirefoxThread& thread : document.threads) {
    FirefoxStackResolver thread_resolver(document, thread.tables, symbols, builder, native_counts);
    const bool has_own_tables = !thread.tables.stack_frame.values.empty();
    add_thread_samples(thread, profile, has_own_tables ? thread_resolver : shared_resolver);
  }
  // Addresses differ between builds, so such profiles cannot be compared. A symbol file that
  // resolves nothing belongs to another build.
  const std::size_t max_unnamed_count = symbols ? native_counts.total - 1 : native_counts.total / 2;
  if (!document.is_symbolicated && native_counts.unnamed > max_unnamed_count) {
    throw Error(
        "{}: this profile has addresses instead of function names; record with samply "
        "record --unstable-presymbolicate, and keep its .syms.json file beside the profile",
        input.get_name());
  }
}

}  // namespace flamediff

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>

#include "flamediff/base/parallel.h"
#include "flamediff/base/text.h"
#include "flamediff/io/json_writer.h"
#include "flamediff/svg/function_list.h"
#include "flamediff/svg/labels.h"
#include "flamediff/view/short_name.h"

// templates/viewer/model.js documents each member.

namespace flamediff {
namespace {

enum BoxFlag : std::uint8_t {
  kDrawn = 1,
  kSameAsParent = 2,
  kChanged = 4,
  kRightAligned = 8,
  kOmittedCallees = 16,
  kContinuesChain = 32,
  kOmittedRecursion = 64,
};

constexpr std::size_t kMaxLinesPerSide = 4;
constexpr std::size_t kBytesPerCall = 10;
constexpr std::size_t kMaxCallCount = 100'000;

class DataWriter {
 public:
  /// The members are written in this many parts, which are independent.
  static constexpr std::size_t kPartCount = 4;

  DataWriter(const Scene& scene, const FunctionList& functions, std::size_t extra_bytes, Sink& sink)
      : scene_(scene),
        view_(scene.view),
        functions_(functions),
        extra_bytes_(extra_bytes),
        json_(sink, JsonWriter::Style::kCompact) {}

  /// Writes an object with the members of one part.
  void write_part(std::size_t index) {
    json_.begin_object();
    if (index == 0) {
      json_.write_member("hasEveryFunction", functions_.has_every_function());
      write_settings();
      write_unit();
      write_captions();
      write_boxes();
    }
    if (index == 1) write_functions();
    if (index == 2) write_calls();
    if (index == 3) write_lines();
    json_.end_object();
  }

 private:
  /// Writes `fields` without trailing zeros, but at least `min_count` of them.
  void write_fields(std::initializer_list<double> fields, std::size_t min_count) {
    std::span<const double> written = fields;
    while (written.size() > min_count && written.back() == 0)
      written = written.first(written.size() - 1);
    for (const double field : written) json_.write_value(field);
  }

  void write_settings() {
    constexpr std::array<std::string_view, 3> kSizeByNames{"both", "before", "after"};
    const PictureOptions& options = scene_.options;
    const Profile& profile = view_.stacks.profile;
    const bool has_two_sides = view_.stacks.has_two_sides();
    json_.write_member("kind", "diff");
    json_.write_member("hasTwoSides", has_two_sides);
    json_.write_member("isRootOnTop", options.root_on_top);
    json_.write_member("isReversed", options.leaf_first);
    json_.write_member("isElided", view_.options.elide_percent && has_two_sides);
    json_.write_member("isExact", view_.is_exact);
    json_.write_member("hasCut", view_.has_cut);
    json_.write_member("collapsesChains", options.collapses_chains);
    json_.write_member("sizeBy",
                       kSizeByNames[has_two_sides ? std::to_underlying(options.size_by) : 0]);
    json_.write_member("colorBy", view_.options.self_only ? "self" : "total");
    json_.write_key("total").write_array(std::array{view_.total.before, view_.total.after});
    // For reading the picture back as a profile.
    json_.write_member("hasEstimatedPaths", profile.has_estimated_paths);
    if (profile.runs.size() == 1 &&
        !std::holds_alternative<UnknownWeight>(profile.runs[0].sampling))
      json_.write_member("sampleWeight", profile.runs[0].get_sample_weight());
  }

  void write_unit() {
    const Unit& unit = view_.get_unit();
    json_.write_key("unit").begin_object();
    json_.write_member("name", make_printable(unit.name));
    json_.write_member("size", unit.size);
    json_.write_member("noun", make_printable(get_unit_suffix(unit)));
    json_.write_key("steps").write_array(get_unit_steps(unit), [&](const UnitStep& step) {
      json_.begin_array();
      json_.write_value(step.size);
      json_.write_value(step.suffix);
      json_.end_array();
    });
    json_.end_object();
  }

  void write_captions() {
    const Captions& captions = scene_.captions;
    json_.write_key("paragraphs").write_array(captions.paragraphs, [&](const Paragraph& paragraph) {
      json_.write_array(std::array<std::string_view, 2>{paragraph.role, paragraph.text});
    });
    json_.write_key("legend").write_array(captions.legend, [&](const LegendEntry& entry) {
      json_.write_array(std::array<std::string_view, 2>{
          entry.color != nullptr ? entry.color->name : "", entry.text});
    });
    std::size_t index = 0;
    json_.write_key("findings").write_array(captions.findings, [&](const Finding& finding) {
      const bool is_cause = finding.verdict != Verdict::kNoise;
      json_.begin_object();
      json_.write_member("kind", is_cause ? get_name(finding.verdict) : "shift");
      json_.write_member("function", functions_.get_number(finding.function));
      json_.write_member("box", is_cause ? scene_.layout.cause_boxes[index++] : 0);
      json_.write_member("label", finding.label);
      json_.write_member("figure", finding.figure);
      json_.write_member("change", finding.change);
      json_.write_member("description", finding.description);
      json_.end_object();
    });
  }

  /// Most boxes have their parent's totals and no self cost, and so take only two fields.
  void write_box(BoxId id) {
    const FlatArray<Box>& boxes = scene_.layout.boxes;
    const Box& box = boxes[id];
    const Box& parent = boxes[box.parent];
    const bool is_same = id > 0 && box.total.before == parent.total.before &&
                         box.total.after == parent.total.after &&
                         box.total_shade == parent.total_shade;
    unsigned flags = 0;
    for (const auto& [flag, is_set] : {std::pair(kDrawn, box.is_drawn),
                                       {kSameAsParent, is_same},
                                       {kChanged, box.has_changed},
                                       {kRightAligned, box.is_right_aligned},
                                       {kOmittedCallees, box.has_omitted_callees},
                                       {kContinuesChain, id > 0 && parent.chain_next == id},
                                       {kOmittedRecursion, box.has_omitted_recursion}}) {
      if (is_set) flags |= flag;
    }
    const ValuePair total = is_same ? ValuePair{} : box.total;
    const Shade shade = is_same ? Shade{} : box.total_shade;
    const std::uint32_t steps_up = id == 0 ? 0 : boxes[id - 1].depth + 1 - box.depth;
    json_.begin_array();
    write_fields({static_cast<double>(functions_.get_number(box.frame)), static_cast<double>(flags),
                  static_cast<double>(steps_up), box.self.after, box.self.before, total.after,
                  total.before, static_cast<double>(shade.tint), shade.increase, shade.decrease,
                  static_cast<double>(box.self_shade.tint), box.self_shade.increase,
                  box.self_shade.decrease},
                 1);
    json_.end_array();
  }

  void write_boxes() {
    json_.write_key("boxes").begin_array();
    for (BoxId id = 0; id < scene_.layout.boxes.size(); ++id) write_box(id);
    json_.end_array();
  }

  /// The text before and after a function's name, which its whole file usually shares.
  struct Affixes {
    std::string_view prefix;
    std::string_view suffix;
    const Frame* frame;
  };

  void write_function(FrameId id, std::string_view name, std::uint32_t place_index) {
    const Frame& frame = view_.frame(id);
    const FunctionChange& change = view_.functions[id];
    const std::size_t color_index =
        view_.stacks.has_two_sides() ? 0 : theme::compute_warm_index(frame.name);
    const std::size_t flags = std::size_t{std::to_underlying(change.total.verdict)} |
                              std::size_t{std::to_underlying(change.self.verdict)} << 2U |
                              (is_in_cost_shift(scene_, id) ? 1U << 4U : 0U) | color_index << 5U;
    const std::string printable_name = make_printable(name);
    std::vector<std::string> short_names = list_short_names(get_display_name(frame));
    if (short_names.size() == 1 && short_names[0] == printable_name) short_names.clear();

    const std::initializer_list<double> fields{static_cast<double>(place_index),
                                               change.self.amounts.before,
                                               change.self.amounts.after,
                                               change.total.amounts.before,
                                               change.total.amounts.after,
                                               static_cast<double>(flags),
                                               static_cast<double>(frame.position.line)};
    json_.begin_array();
    json_.write_value(printable_name);
    write_fields(fields, short_names.empty() ? 1 : fields.size());
    for (const std::string& short_name : short_names) {
      short_name == printable_name ? json_.write_value(0.0) : json_.write_value(short_name);
    }
    json_.end_array();
  }

  void write_functions() {
    NameTable place_indices;
    std::vector<Affixes> places;
    std::string key;
    json_.write_key("functions").write_array(functions_.get_frames(), [&](FrameId id) {
      const Frame& frame = view_.frame(id);
      const std::size_t offset =
          frame.text.starts_with(frame.name) ? 0 : frame.text.rfind(frame.name);
      const bool has_name = offset != std::string_view::npos;
      const Affixes place{has_name ? frame.text.substr(0, offset) : "",
                          has_name ? frame.text.substr(offset + frame.name.size()) : "", &frame};
      key.assign(place.prefix)
          .append(1, '\0')
          .append(place.suffix)
          .append(1, '\0')
          .append(frame.location);
      const std::uint32_t place_index = place_indices.intern(key);
      if (place_index == places.size()) places.push_back(place);
      write_function(id, has_name ? frame.name : frame.text, place_index);
    });
    json_.write_key("places").write_array(places, [&](const Affixes& place) {
      json_.begin_array();
      for (const std::string_view text : {place.prefix, place.suffix, place.frame->location})
        json_.write_value(make_printable(text));
      if (const std::string url = view_.options.source_url.format_file_url(*place.frame);
          !url.empty())
        json_.write_value(url);
      json_.end_array();
    });
  }

  /// The calls between listed functions. Over the budget, those of findings and the largest remain.
  void write_calls() {
    struct Call {
      float negated_priority;
      std::uint32_t caller;
      std::uint32_t callee;
      const CallEdge* edge;
    };
    std::vector<bool> is_finding(functions_.get_frames().size() + 1);
    for (const Finding& finding : scene_.captions.findings)
      is_finding[functions_.get_number(finding.function)] = true;
    const std::size_t max_count = std::min(extra_bytes_ / kBytesPerCall, kMaxCallCount);
    std::vector<Call> calls;
    std::optional<float> max_negated_priority;  // Set once a call was dropped.
    const auto drop_excess_calls = [&] {
      if (calls.size() <= max_count) return;
      std::ranges::nth_element(calls, calls.begin() + static_cast<std::ptrdiff_t>(max_count), {},
                               [](const Call& call) {
                                 return std::tuple(call.negated_priority, call.caller, call.callee);
                               });
      max_negated_priority = calls[max_count].negated_priority;
      calls.resize(max_count);
    };
    for (const CallEdge& edge : view_.call_graph.get()->get_edges()) {
      if (!functions_.contains(edge.caller) || !functions_.contains(edge.callee) ||
          edge.amounts.sum() <= 0) {
        continue;
      }
      Call call{0, functions_.get_number(edge.caller), functions_.get_number(edge.callee), &edge};
      const bool is_required = is_finding[call.caller] || is_finding[call.callee];
      call.negated_priority =
          -static_cast<float>(edge.amounts.sum() / view_.total.sum() + (is_required ? 1 : 0));
      if (call.negated_priority <= max_negated_priority.value_or(0)) calls.push_back(call);
      if (calls.size() > 4 * max_count) drop_excess_calls();
    }
    drop_excess_calls();
    json_.write_member("hasEveryCall", functions_.has_every_function() && !max_negated_priority);
    std::ranges::sort(calls, {}, [](const Call& call) {
      return std::uint64_t{call.caller} << 32U | call.callee;
    });
    json_.write_key("calls").write_array(calls, [&](const Call& call) {
      const ValuePair total = call.edge->amounts;
      const ValuePair outermost = call.edge->outermost_amounts;
      const std::array fields{static_cast<double>(call.caller),
                              static_cast<double>(call.callee),
                              total.before,
                              total.after,
                              outermost.before,
                              outermost.after};
      const bool is_always_outermost =
          outermost.before == total.before && outermost.after == total.after;
      json_.write_array(std::span(fields).first(is_always_outermost ? 4 : 6));
    });
  }

  void write_lines() {
    json_.write_key("lines").begin_array();
    for (const FrameId function : functions_.get_frames()) {
      for (const Side side : {Side::kBefore, Side::kAfter}) {
        for (const SourceLine& line :
             scene_.source_lines.get_hottest_lines(function, side, kMaxLinesPerSide)) {
          json_.write_array(std::array{static_cast<double>(functions_.get_number(function)),
                                       side == Side::kAfter ? 1.0 : 0.0,
                                       static_cast<double>(line.line), line.amount});
        }
      }
    }
    json_.end_array();
  }

  const Scene& scene_;
  const ComparisonView& view_;
  const FunctionList& functions_;
  std::size_t extra_bytes_;
  JsonWriter json_;
};

}  // namespace

std::string build_viewer_data(const Scene& scene, std::size_t extra_function_bytes) {
  constexpr std::size_t kStepsPerFunction = 100;
  const FunctionList functions(scene, extra_function_bytes);
  std::array<std::string, DataWriter::kPartCount> parts;
  parallel_for_if_large(
      functions.get_frames().size() * kStepsPerFunction, parts.size(), [&](std::size_t index) {
        Sink sink([&](std::string_view bytes) { parts[index] += bytes; });
        DataWriter(scene, functions, extra_function_bytes, sink).write_part(index);
        sink.flush();
      });
  std::string text = std::move(parts.front());
  for (const std::string& part : std::span(parts).subspan(1)) {
    text.back() = ',';  // Replaces `}{`.
    text.append(part, 1);
  }
  return text;
}

}  // namespace flamediff

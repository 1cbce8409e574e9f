#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "flamediff/base/scan.h"
#include "flamediff/io/json_writer.h"
#include "flamediff/report/report.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

constexpr int kSchemaVersion = 1;

void write_amount_members(JsonWriter& json, ValuePair amounts) {
  json.write_member("before", amounts.before);
  json.write_member("after", amounts.after);
}

/// In percent of the run before.
void write_interval(JsonWriter& json, Estimate estimate) {
  const Interval interval = compute_confidence_interval(estimate);
  // Six digits, so that reports do not differ by the rounding errors of a quantile.
  const auto to_percent = [](double fraction) {
    return parse_number(fmt::format("{:.6g}", 100 * fraction)).value_or(0);
  };
  json.begin_object();
  json.write_member("estimate", to_percent(interval.estimate));
  json.write_member("low", to_percent(interval.low));
  json.write_member("high", to_percent(interval.high));
  json.end_object();
}

void write_total_change(JsonWriter& json, const ComparisonView& view) {
  const Outcome outcome = view.comparison.attribution.outcome;
  if (outcome == Outcome::kOneSide || outcome == Outcome::kEmptySide)
    return json.write_value(nullptr);
  write_interval(json, view.comparison.statistics.compares_shares
                           ? get_leading_change(view).estimate
                           : view.comparison.attribution.measurement.total_change);
}

void write_shift(JsonWriter& json, const ShiftEntry& shift) {
  json.begin_object();
  json.write_member("kind", get_name(shift.kind));
  for (const auto& [key, text] : {std::pair("from", shift.from), std::pair("to", shift.to)}) {
    text.empty() ? json.write_member(key, nullptr) : json.write_member(key, text);
  }
  json.write_member("amount", shift.amount);
  json.end_object();
}

void write_change(JsonWriter& json, const Change& change) {
  json.begin_object();
  write_amount_members(json, change.amounts);
  json.write_member("verdict", get_name(change.verdict));
  json.end_object();
}

void write_side(JsonWriter& json, const ComparisonView& view, Side side) {
  const int run_count = side == Side::kBefore ? view.stacks.before_runs : view.stacks.after_runs;
  json.begin_object();
  json.write_member("total", view.total[side]);
  json.write_member("runs", run_count);
  if (view.is_exact || run_count == 0) {
    json.write_member("samples", nullptr);
  } else {
    json.write_member("samples", std::round(view.comparison.statistics.samples[side] / run_count));
  }
  json.end_object();
}

void write_gate(JsonWriter& json, const ComparisonView& view) {
  const std::optional<GateResult>& gate = view.comparison.gate;
  if (!gate) return json.write_value(nullptr);
  json.begin_object();
  json.write_member("result", get_name(gate->status));
  json.write_member("reason", describe_gate_reason(view));
  write_interval(json.write_key("added_percent"), gate->added);
  json.end_object();
}

void write_cause(JsonWriter& json, const ComparisonView& view, const Cause& cause) {
  json.begin_object();
  json.write_member("frame", view.frame(cause.function).text);
  write_amount_members(json, cause.amounts);
  json.write_member("verdict", get_name(cause.verdict));
  json.write_member("scope", cause.scope == Scope::kSelf ? "self" : "total");
  write_interval(json.write_key("added_percent"), cause.added);
  json.write_key("function").begin_object();
  write_amount_members(json, view.get_own_amounts(cause));
  json.end_object();
  json.write_key("path").write_array(cause.path,
                                     [&](FrameId id) { json.write_value(view.frame(id).text); });
  json.end_object();
}

void write_function(JsonWriter& json, const ComparisonView& view, FrameId id,
                    const ReportOptions& options) {
  const Frame& frame = view.frame(id);
  const FunctionChange& function = view.functions[id];
  json.begin_object();
  json.write_member("frame", frame.text);
  json.write_member("name", frame.name);
  json.write_member("location", frame.location);
  if (const std::string url = view.options.source_url.format_url(frame, 0); !url.empty())
    json.write_member("source_url", url);
  json.write_member("category", get_category(frame, options.categories));
  write_change(json.write_key("self"), function.self);
  write_change(json.write_key("total"), function.total);
  const auto [before, after] = function.total.amounts;
  if (view.has_cut && view.stacks.has_two_sides() && (before == 0 || after == 0)) {
    json.write_member("below_cut", after == 0 ? "after" : "before");
  }
  json.end_object();
}

}  // namespace

void write_report_members(JsonWriter& json, const ComparisonView& view,
                          const ReportOptions& options) {
  const ComparisonSummary summary = summarize_comparison(view);
  json.write_member("schema", kSchemaVersion);
  json.write_member("unit", view.get_unit().name);
  write_side(json.write_key("before"), view, Side::kBefore);
  write_side(json.write_key("after"), view, Side::kAfter);
  json.write_member("before_scale", view.comparison.statistics.before_scale);
  json.write_member("exact", view.is_exact);
  json.write_member("verdict", get_name(view.comparison.attribution.verdict));
  write_total_change(json.write_key("total_change_percent"), view);
  json.write_member("headline", summary.format_headline());
  json.write_member("advice", summary.advice);
  write_gate(json.write_key("gate"), view);
  json.write_key("warnings").write_array(summary.warnings);
  json.write_key("notes").write_array(summary.notes);
  json.write_key("causes").write_array(view.causes,
                                       [&](const Cause& cause) { write_cause(json, view, cause); });
  json.write_key("cost_shifts").write_array(view.shifts, [&](const ShiftEntry& shift) {
    write_shift(json, shift);
  });
  json.write_key("functions").write_array(rank_functions(view), [&](FrameId id) {
    write_function(json, view, id, options);
  });
}

void write_json(const ComparisonView& view, const ReportOptions& options, Sink& sink) {
  JsonWriter json(sink, JsonWriter::Style::kReadable);
  json.begin_object();
  write_report_members(json, view, options);
  json.end_object();
  sink.write("\n");
}

}  // namespace flamediff

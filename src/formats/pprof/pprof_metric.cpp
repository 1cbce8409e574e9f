#include "flamediff/formats/pprof/pprof_metric.h"

#include <algorithm>

#include "flamediff/base/scan.h"

namespace flamediff::pprof {
namespace {

/// The first sample type, from `start_index`, that passes `test(name, unit)`.
template <typename Test>
std::optional<std::size_t> find_sample_type(const Tables& tables, std::size_t start_index,
                                            Test test) {
  for (std::size_t index = start_index; index < tables.sample_types.size(); ++index) {
    const ValueType& type = tables.sample_types[index];
    if (test(tables.get_string(type.type), tables.get_string(type.unit))) return index;
  }
  return std::nullopt;
}

/// A type whose name says that it counts samples. perf_to_profile writes `E_sample` and `E_event`
/// for each event E.
std::optional<std::size_t> find_named_count(const Tables& tables, std::string_view metric) {
  if (!take_suffix(metric, "_event")) take_suffix(metric, "_sample");
  return find_sample_type(tables, 0, [&](std::string_view name, std::string_view /*unit*/) {
    return name == "samples" || name == "sample" || name == "contentions" ||
           (take_suffix(name, "_sample") && name == metric);
  });
}

}  // namespace

std::vector<std::string> list_sample_types(const Tables& tables) {
  std::vector<std::string> names;
  names.reserve(tables.sample_types.size());
  for (const ValueType& type : tables.sample_types)
    names.emplace_back(tables.get_string(type.type));
  return names;
}

std::size_t find_default_sample_type(const Tables& tables) {
  const std::string_view default_name = tables.get_string(tables.default_sample_type);
  return find_sample_type(tables, 0,
                          [&](std::string_view name, auto) { return name == default_name; })
      .value_or(tables.sample_types.size() - 1);
}

MetricColumns select_sample_type(const Tables& tables, std::size_t value_index, Profile& profile) {
  profile.metric = tables.get_string(tables.sample_types[value_index].type);
  const std::string_view unit_name = tables.get_string(tables.sample_types[value_index].unit);
  profile.unit = parse_unit(unit_name == "count" ? profile.metric : unit_name);
  const Unit period_unit = parse_unit(tables.get_string(tables.period_type.unit));
  const auto period = static_cast<double>(tables.period);
  if (profile.unit == Unit{} && period_unit.dimension == Dimension::kTime && period > 0) {
    profile.interval = SamplingInterval{period * period_unit.size};
  }

  MetricColumns columns{value_index, find_named_count(tables, profile.metric)};
  if (columns.count_index) {
    // Go multiplies the contentions of a mutex profile by the rate, and still writes period 1.
    columns.has_scaled_counts =
        tables.get_string(tables.sample_types[*columns.count_index].type) == "contentions";
    return columns;
  }
  // A heap profile takes a sample every `period` bytes. Go lists bytes right after their objects.
  if (period > 1) {
    columns.count_index = find_sample_type(tables, value_index, [&](auto, std::string_view unit) {
      return parse_unit(unit) == period_unit;
    });
  }
  if (columns.count_index) {
    columns.count_per_sample = period;
    return columns;
  }
  // By convention the first count is of samples, but a heap profile's objects are extrapolated.
  const std::optional<std::size_t> first_count =
      find_sample_type(tables, 0, [&](std::string_view name, std::string_view unit) {
        return unit == "count" && (period == 1 || !name.contains("objects"));
      });
  if (first_count < value_index) columns.count_index = first_count;
  return columns;
}

}  // namespace flamediff::pprof

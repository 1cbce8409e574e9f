#include "flamediff/formats/perf/perf_event.h"

#include "flamediff/base/scan.h"

namespace flamediff {

std::string_view get_base_event(std::string_view event) {
  std::string_view remaining = event;
  take_trailing(remaining, [](char c) { return std::string_view("ukhIGHpPSDWebR").contains(c); });
  if (take_suffix(remaining, ":")) event = remaining;
  if (!take_suffix(remaining, "/")) return event;
  // `PMU/event,term=value/` or `event/term=value/`
  const std::string_view prefix = take_until(remaining, '/');
  const std::string_view name = take_until(remaining, ',');
  if (!name.empty() && !name.contains('=')) return get_base_event(name.substr(0, name.find('/')));
  return name.starts_with("event=") ? event : prefix;
}

Unit get_event_unit(std::string_view event) {
  event = get_base_event(event);
  if (event == "cpu-clock" || event == "task-clock") return parse_unit("nanoseconds");
  return parse_unit(event == "cpu-cycles" ? "cycles" : event);
}

bool is_cpu_time_event(std::string_view event) {
  const Unit unit = get_event_unit(event);
  return unit.dimension == Dimension::kTime || unit.name == "cycles";
}

std::string get_event_metric(std::string_view event, std::string_view requested_metric) {
  // Intel's PMUs are cpu_core, cpu_atom and cpu_lowpower; Arm's are named after the core.
  const bool is_core_pmu =
      event.starts_with("cpu_") || event.starts_with("armv") || event.starts_with("apple_");
  if (!is_core_pmu || !event.contains('/') || requested_metric.contains('/')) {
    return std::string(event);
  }
  take_until(event, '/');
  std::string metric(take_until(event, '/'));
  take_prefix(event, ":");
  return event.empty() ? metric : metric.append(":").append(event);
}

bool matches_requested_metric(std::string_view metric, std::string_view requested_metric) {
  return requested_metric.empty() || metric == requested_metric ||
         get_base_event(metric) == requested_metric;
}

}  // namespace flamediff

#include "flamediff/analysis/units.h"

#include <algorithm>

#include "flamediff/base/error.h"

namespace flamediff {
namespace {

bool counts_samples(const Profile& profile) { return profile.unit == Unit{}; }

void convert_profile(Profile& profile, double factor, const Unit& unit) {
  for (Run& run : profile.runs) run.scale(factor);
  profile.unit = unit;
}

void check_comparable(const Profile& a, const Profile& b, bool compares_shares) {
  const bool either_is_plain = counts_samples(a) || counts_samples(b);
  if (compares_shares && (either_is_plain || a.unit.name == "percent" || b.unit.name == "percent"))
    return;
  if (a.requested_period > 0 && b.requested_period > 0 &&
      a.requested_period != b.requested_period) {
    throw Error(
        "{} took a sample every {} ms and {} every {} ms; record both at one rate, or use -n",
        a.source, a.requested_period / 1e6, b.source, b.requested_period / 1e6);
  }
  if (a.unit != b.unit) {
    throw Error("{} counts {} and {} counts {}, which do not convert; pick one with --metric{}",
                a.source, a.unit.name, b.source, b.unit.name,
                either_is_plain ? ", or compare shares with -n" : "");
  }
  const bool are_clocks = a.metric.ends_with("-clock") && b.metric.ends_with("-clock");
  if (a.format == b.format && a.metric != b.metric && !are_clocks) {
    throw Error("{} measures {} and {} measures {}; pick one with --metric", a.source, a.metric,
                b.source, b.metric);
  }
}

}  // namespace

void unify_units(std::span<Profile> profiles, UnitOptions options) {
  const auto get_interval = [](const Profile& profile) {
    return counts_samples(profile) && profile.interval ? profile.interval->nanoseconds : 0;
  };
  const bool all_have_time = std::ranges::all_of(profiles, [&](const Profile& profile) {
    return profile.unit.dimension == Dimension::kTime || get_interval(profile) > 0;
  });
  const bool has_one_interval = std::ranges::all_of(profiles, [&](const Profile& profile) {
    return get_interval(profile) == get_interval(profiles.back());
  });
  for (Profile& profile : profiles) {
    const double interval = get_interval(profile);
    if (interval <= 0) continue;
    for (Run& run : profile.runs) {
      if (std::holds_alternative<UnknownWeight>(run.sampling)) run.sampling = SampleWeight{1};
    }
    if (all_have_time && !(options.prefers_counts && has_one_interval))
      convert_profile(profile, interval, parse_unit("nanoseconds"));
  }
  const Unit finest = std::ranges::min_element(profiles, {}, [](const Profile& profile) {
                        return profile.unit.size;
                      })->unit;
  for (Profile& profile : profiles) {
    if (profile.unit.dimension == finest.dimension && profile.unit.size != finest.size)
      convert_profile(profile, profile.unit.size / finest.size, finest);
  }
  for (const Profile& profile : profiles)
    check_comparable(profile, profiles.back(), options.compares_shares);
}

}  // namespace flamediff

#include "support.h"

#include <fstream>
#include <sstream>

#include "flamediff/formats/read_profile.h"
#include "flamediff/match/frame_rules.h"
#include "flamediff/report/folded.h"

namespace flamediff::test {

std::string read_data_file(std::string_view name) {
  std::ostringstream bytes;
  bytes << std::ifstream(TEST_DATA "/" + std::string(name), std::ios::binary).rdbuf();
  return bytes.str();
}

Profile read(std::string_view bytes, const ReadOptions& options) {
  Profile profile = read_profile(open_bytes("in", bytes), options);
  apply_frame_rules(profile, {});
  return profile;
}

ComparisonView compare_runs(const Texts& before, const Texts& after, const CompareOptions& options,
                            const ViewOptions& view_options) {
  std::vector<Profile> profiles;
  for (const std::string& text : before) {
    profiles.emplace_back(read(text, {.columns = Columns::kOne})).runs[0].side = Side::kBefore;
  }
  for (const std::string& text : after) profiles.push_back(read(text, {.columns = Columns::kOne}));
  return build_view(compare_profiles(std::move(profiles), options), view_options);
}

ComparisonView compare_pair(const std::string& before, const std::string& after,
                            const CompareOptions& options, const ViewOptions& view_options) {
  return compare_runs({before}, {after}, options, view_options);
}

std::string format_rows(const ComparisonView& diff) {
  std::string rows;
  Sink sink([&](std::string_view text) { rows += text; });
  write_folded(diff, false, sink);
  sink.flush();
  return rows;
}

std::string format_rows(std::string_view bytes, const ReadOptions& options) {
  std::vector<Profile> profiles;
  profiles.push_back(read(bytes, options));
  return format_rows(build_view(
      compare_profiles(std::move(profiles), {.prefers_counts = !options.metric.empty()}), {}));
}

std::string get_read_error(std::string_view bytes, const ReadOptions& options) {
  try {
    read(bytes, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Texts list_cause_names(const ComparisonView& diff) {
  Texts names;
  for (const Cause& cause : diff.causes) {
    names.push_back((cause.verdict == Verdict::kRegression ? "+" : "-") +
                    std::string(diff.frame(cause.function).text));
  }
  return names;
}

}  // namespace flamediff::test

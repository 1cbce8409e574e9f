// Feeds arbitrary bytes to the reader of the format that the environment variable FUZZ_FORMAT names
// (`detection` detects it), and the resulting profile to every output.
// Anything but a result or an Error is a bug.

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "flamediff/compat/name_attributes.h"
#include "flamediff/compat/palette.h"
#include "flamediff/formats/read_profile.h"
#include "flamediff/match/frame_rules.h"
#include "flamediff/report/folded.h"
#include "flamediff/report/report.h"
#include "flamediff/svg/picture.h"

namespace flamediff {
namespace {

Profile read_fuzz_input(std::string_view text) {
  static const char* const format = std::getenv("FUZZ_FORMAT");  // NOLINT(concurrency-mt-unsafe)
  if (format != nullptr && std::string_view(format) != "detection") {
    return read_profile(open_bytes("fuzz", text), {.input_format = format});
  }
  // The auxiliary files of the flamegraph command share the detection target.
  static_cast<void>(format_palette_map(parse_palette_map(text)));
  static_cast<void>(decode_entities(text));
  try {
    static_cast<void>(parse_name_attributes(text, "fuzz"));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // Most input is not a name attribute file, but may still be a profile.
  }
  return read_profile(open_bytes("fuzz", text), {});
}

void write_all_outputs(const ComparisonView& diff) {
  Sink sink([](std::string_view) {});
  write_html(diff, {}, sink);
  write_json(diff, {}, sink);
  write_markdown(diff, {}, sink);
  write_folded(diff, true, sink);
}

/// Compares the input with its own first half, if that is a profile too.
void compare_with_prefix(std::string_view bytes) {
  std::vector<Profile> profiles;
  for (const std::string_view part : {bytes.substr(0, bytes.size() / 2), bytes}) {
    try {
      Profile profile = read_fuzz_input(part);
      apply_frame_rules(profile, {});
      if (!profiles.empty() && profiles[0].runs.size() + profile.runs.size() > 2) profiles.clear();
      if (!profile.runs.empty()) profiles.push_back(std::move(profile));
    } catch (const Error&) {
      continue;
    }
  }
  if (profiles.empty()) return;
  if (profiles.size() == 2) profiles[0].runs[0].side = Side::kBefore;
  try {
    write_all_outputs(
        build_view(compare_profiles(std::move(profiles), {.gate = GateOptions{5}}), {}));
  } catch (const Error&) {
    return;
  }
}

}  // namespace
}  // namespace flamediff

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  flamediff::compare_with_prefix({reinterpret_cast<const char*>(data), size});
  return 0;
}

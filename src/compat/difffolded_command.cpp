#include <algorithm>
#include <array>

#include "flamediff/command/arguments.h"
#include "flamediff/command/exit_status.h"
#include "flamediff/compat/commands.h"
#include "flamediff/compat/difffolded.h"
#include "flamediff/compat/read_rows.h"
#include "flamediff/io/output_files.h"

namespace flamediff {
namespace {

constexpr auto kDifffoldedSpecs = std::to_array<OptionSpec>({
    {"n", "normalize", "", "scale the counts before to the total after"},
    {"s", "strip-hex", "", "mask every 0x... in names"},
    {"k", "keep-prefixes", "", "add rows for callers with no count of their own"},
    {"p", "propagate", "", "as -k, with counts that include callees"},
    {"z", "elide", "", "drop rows that changed less than the threshold"},
    {"Z", "threshold", "PCT", "the threshold of -z, in percent (0.01)"},
    {"d", "debug", "", "describe each row on stderr"},
    {"h", "help", "", "show this help"},
});

int show_difffolded_usage() {
  write_to_stderr(
      "USAGE: difffolded.pl [-hnskpzd] [-Z PCT] before after | flamegraph.pl > diff.svg\n" +
      describe_options(kDifffoldedSpecs));
  return kExitError;
}

int compare_folded_files(const Arguments& arguments) {
  constexpr double kDefaultThresholdPercent = 0.01;
  std::vector<std::string> paths = arguments.get_values(Arguments::kFile);
  if (arguments.has_option("help") || paths.size() < 2) return show_difffolded_usage();
  if (paths.size() > 2)
    report(fmt::format("only two files are compared, so {} is ignored", paths[2]));
  paths.resize(2);
  DifffoldedOptions options{arguments.has_option("normalize"),
                            arguments.has_option("keep-prefixes"),
                            arguments.has_option("propagate")};
  const double threshold =
      arguments.get_number("threshold", 0, 1e100).value_or(kDefaultThresholdPercent);
  if (arguments.has_option("elide")) options.min_change_percent = threshold;
  const std::string output(kStandardStream);
  check_outputs({output}, paths);

  FoldedRows input = read_difffolded_rows(paths[0], paths[1], arguments.has_option("strip-hex"));
  std::ranges::for_each(input.warnings, report);
  Sink debug_sink(write_to_stderr);
  OutputFiles().write(output, [&](Sink& sink) {
    write_difffolded(std::move(input.list), options, sink,
                     arguments.has_option("debug") ? &debug_sink : nullptr);
  });
  debug_sink.flush();
  return kExitDone;
}

}  // namespace

int run_difffolded(const std::vector<std::string>& words) {
  try {
    return compare_folded_files(Arguments(kDifffoldedSpecs, words));
  } catch (const UsageError& error) {
    report(error.what());
    return show_difffolded_usage();
  }
}

}  // namespace flamediff

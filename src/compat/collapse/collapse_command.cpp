#include <algorithm>
#include <array>

#include "flamediff/command/exit_status.h"
#include "flamediff/compat/collapse/collapse_perf.h"
#include "flamediff/compat/commands.h"
#include "flamediff/compat/getopt_long.h"
#include "flamediff/io/output_files.h"
#include "flamediff/report/folded.h"

namespace flamediff {
namespace {

constexpr auto kCollapseSpecs = std::to_array<OptionSpec>({
    {"", "pid", "", "add the process id to the command; needs perf script -F +pid"},
    {"", "tid", "", "add the process and thread ids"},
    {"", "kernel", "", "annotate kernel functions with _[k]"},
    {"", "jit", "", "annotate JIT-compiled functions with _[j]"},
    {"", "all", "", "both --kernel and --jit"},
    {"", "addrs", "", "add the address to frames without a symbol"},
    {"", "event-filter", "EVENT", "keep this event (the first in the input)"},
    {"", "inline", "", "expand inlined calls with addr2line"},
    {"", "context", "", "with --inline, add the file and line"},
    {"", "srcline", "", "add the source lines of perf script -F +srcline"},
    {"", "help", "", "show this help"},
});

int show_collapse_usage() {
  write_to_stderr("USAGE: perf script | stackcollapse-perf.pl [options] [file...] > out.folded\n" +
                  describe_options(kCollapseSpecs));
  return kExitBadOption;
}

int collapse_files(const Arguments& arguments) {
  const CollapseOptions options{
      .include_pid = arguments.has_option("pid"),
      .include_tid = arguments.has_option("tid"),
      .annotate_kernel = arguments.has_option("kernel") || arguments.has_option("all"),
      .annotate_jit = arguments.has_option("jit") || arguments.has_option("all"),
      .include_addresses = arguments.has_option("addrs"),
      .expand_inlined = arguments.has_option("inline"),
      .include_inline_context = arguments.has_option("context"),
      .include_source_lines = arguments.has_option("srcline"),
      .event_filter = arguments.get_value("event-filter").value_or("")};
  std::vector<std::string> paths = arguments.get_values(Arguments::kFile);
  if (paths.empty()) paths.emplace_back(kStandardStream);
  const std::string output(kStandardStream);
  check_outputs({output}, paths);

  const FoldedRows rows = collapse_perf_script(paths, options);
  std::ranges::for_each(rows.warnings, print_perl_message);
  OutputFiles().write(output, [&](Sink& sink) {
    write_rows(
        rows.list,
        [](std::string_view stack, ValuePair values, std::string& out) {
          append_folded_row(out, stack, values, false);
        },
        sink);
  });
  return kExitDone;
}

}  // namespace

int run_stackcollapse_perf(const std::vector<std::string>& words) {
  try {
    const Arguments arguments = parse_getopt_long(kCollapseSpecs, words);
    return arguments.has_option("help") ? show_collapse_usage() : collapse_files(arguments);
  } catch (const UsageError& error) {
    print_perl_message(error.what());
    return show_collapse_usage();
  }
}

}  // namespace flamediff

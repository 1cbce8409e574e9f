#include <algorithm>
#include <filesystem>

#include "flamediff/command/exit_status.h"
#include "flamediff/compat/classic_frames.h"
#include "flamediff/compat/classic_svg.h"
#include "flamediff/compat/commands.h"
#include "flamediff/compat/getopt_long.h"
#include "flamediff/io/output_files.h"

namespace flamediff {
namespace {

constexpr const char* kPaletteFile = "palette.map";

int show_flamegraph_usage() {
  write_to_stderr("USAGE: flamegraph.pl [options] [file...] > graph.svg\n" +
                  describe_options(get_flamegraph_option_specs()));
  return kExitBadOption;
}

void warn_about_total(double sum, const ClassicOptions& options) {
  constexpr double kLowCount = 100;
  constexpr double kMinReportedTotalShare = 0.02;
  if (sum < kLowCount && options.count_name == "samples") {
    print_perl_message(
        fmt::format("Stack count is low ({}). Did something go wrong?", format_plain_number(sum)));
  }
  if (options.total < sum && options.total > kMinReportedTotalShare * sum) {
    print_perl_message(fmt::format("Specified --total {} is less than actual total {}, so ignored",
                                   format_plain_number(options.total), format_plain_number(sum)));
  }
}

int draw_flamegraph(const Arguments& arguments, ClassicOptions options, Columns columns) {
  if (const std::optional<std::string> path = arguments.get_value("nameattr")) {
    options.name_attributes = parse_name_attributes(read_text_file(*path), *path);
  }
  std::vector<std::string> paths = arguments.get_values(Arguments::kFile);
  const std::string output(kStandardStream);
  if (paths.empty()) paths.emplace_back(kStandardStream);
  check_outputs({output}, paths);
  const FoldedRows input = read_flamegraph_rows(
      paths, {columns, options.is_chart ? RowOrder::kInput : RowOrder::kBytewise});

  const double total = input.list.compute_total().after;
  warn_about_total(total, options);
  std::ranges::for_each(input.warnings, print_perl_message);
  OutputFiles files;
  if (total <= 0) {
    print_perl_message("ERROR: No stack counts found");
    files.write(output, [&](Sink& sink) { write_classic_error_svg(options, sink); });
    return kExitError;
  }
  const ClassicLayout layout = compute_classic_layout(input, options);
  PaletteMap stored_colors;
  if (arguments.has_option("cp")) {
    if (std::filesystem::exists(kPaletteFile))
      stored_colors = parse_palette_map(read_text_file(kPaletteFile));
    store_palette_colors(layout, options, stored_colors);
  }
  files.write(output, [&](Sink& sink) { write_classic_svg(layout, options, stored_colors, sink); });
  if (arguments.has_option("cp"))
    files.write(kPaletteFile, [&](Sink& sink) { sink.write(format_palette_map(stored_colors)); });
  files.commit();
  return kExitDone;
}

}  // namespace

int run_flamegraph(const std::vector<std::string>& words) {
  std::optional<Arguments> arguments;
  ClassicOptions options;
  Columns columns{};
  try {
    arguments = parse_getopt_long(get_flamegraph_option_specs(), words);
    if (arguments->has_option("help")) return show_flamegraph_usage();
    options = make_classic_options(*arguments);
    columns = parse_columns_option(*arguments);
  } catch (const UsageError& error) {
    print_perl_message(error.what());
    return show_flamegraph_usage();
  } catch (const Error& error) {
    print_perl_message(error.what());
    return kExitBadOption;
  }
  return draw_flamegraph(*arguments, std::move(options), columns);
}

}  // namespace flamediff

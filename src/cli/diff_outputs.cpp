#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "flamediff/cli/commands.h"
#include "flamediff/cli/diff_request.h"
#include "flamediff/command/recording_guard.h"
#include "flamediff/io/output_files.h"
#include "flamediff/report/folded.h"
#include "flamediff/suite/split.h"
#include "flamediff/suite/suite_summary.h"
#include "flamediff/suite/suite_writers.h"
#include "flamediff/view/summary.h"

namespace flamediff {
namespace {

using Request = const DiffRequest&;

constexpr auto kFormats = std::to_array<OutputFormat>({
    {"svg", ".svg",
     [](const ComparisonView& diff, Request request, Sink& sink) {
       write_svg(diff, request.picture, sink);
     },
     [](const Suite& suite, Request request, Sink& sink) {
       write_suite_svg(suite, request.picture, sink);
     }},
    {"html", ".html",
     [](const ComparisonView& diff, Request request, Sink& sink) {
       write_html(diff, request.picture, sink);
     },
     [](const Suite& suite, Request request, Sink& sink) {
       write_suite_html(suite, request.picture, sink);
     }},
    {"markdown", ".md",
     [](const ComparisonView& diff, Request request, Sink& sink) {
       write_markdown(diff, request.report, sink);
     },
     [](const Suite& suite, Request request, Sink& sink) {
       write_suite_markdown(suite, request.report, sink);
     }},
    {"json", ".json",
     [](const ComparisonView& diff, Request request, Sink& sink) {
       write_json(diff, request.report, sink);
     },
     [](const Suite& suite, Request request, Sink& sink) {
       write_suite_json(suite, request.report, sink);
     }},
    {"folded", ".folded",
     [](const ComparisonView& diff, Request request, Sink& sink) {
       write_folded(diff, request.picture.leaf_first, sink);
     },
     [](const Suite& suite, Request request, Sink& sink) {
       write_suite_folded(suite, request.picture.leaf_first, sink);
     }},
    {"text", "",
     [](const ComparisonView& diff, Request request, Sink& sink) {
       write_text(diff, request.report, sink);
     },
     [](const Suite& suite, Request request, Sink& sink) {
       write_suite_text(suite, request.report, sink);
     }},
});
constexpr const OutputFormat* kSvg = &kFormats.front();
constexpr const OutputFormat* kText = &kFormats.back();

const OutputFormat* find_format_by_extension(std::string path) {
  for (char& c : path) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const OutputFormat& format : kFormats) {
    if (!format.extension.empty() && path.ends_with(format.extension)) return &format;
  }
  return nullptr;
}

bool is_color_enabled() {
  const auto get_variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string_view(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) != 0 && get_variable("NO_COLOR").empty() &&
         get_variable("TERM") != "dumb";
}

void write_output_files(
    DiffRequest request, const std::vector<std::string>& warnings,
    const std::function<void(const OutputFormat&, Request, Sink&)>& write_output) {
  OutputFiles files(make_recording_guard(request.inputs));
  for (const Output& output : request.outputs) {
    request.report.use_color = is_color_enabled() && is_standard_output(output.path);
    files.write(output.path, [&](Sink& sink) { write_output(*output.format, request, sink); });
  }
  files.commit();
  for (const std::string& warning : warnings) report(warning);
}

/// For a gate that did not pass. Returns the exit status.
int report_gate(GateStatus status, const std::string& description) {
  report(description);
  return status == GateStatus::kFail ? kExitGateFailed : kExitError;
}

}  // namespace

std::vector<Output> choose_outputs(const Arguments& arguments) {
  std::array<std::string_view, kFormats.size()> names;
  std::ranges::transform(kFormats, names.begin(), &OutputFormat::name);
  const std::optional<std::size_t> chosen = arguments.get_choice("format", names);
  const OutputFormat* const named = chosen ? &kFormats[*chosen] : nullptr;

  std::vector<Output> outputs;
  const OutputFormat* for_stdout = named;
  bool has_stdout = false;
  for (const std::string& path : arguments.get_values("output")) {
    const OutputFormat* format = find_format_by_extension(path);
    if (format == nullptr) {
      format = named != nullptr ? named : kSvg;
      for_stdout = nullptr;
    }
    if (is_standard_output(path) && std::exchange(has_stdout, true)) {
      throw UsageError("only one output can go to stdout");
    }
    outputs.push_back({path, format});
  }
  if (has_stdout) return outputs;
  if (for_stdout == nullptr) {
    const bool prints_summary =
        !outputs.empty() || isatty(STDOUT_FILENO) != 0 || arguments.has_option("fail-above");
    for_stdout = prints_summary ? kText : kSvg;
  }
  outputs.push_back({std::string(kStandardStream), for_stdout});
  return outputs;
}

void check_output_paths(const std::vector<Output>& outputs,
                        const std::vector<std::string>& input_paths) {
  std::vector<std::string> output_paths(outputs.size());
  std::ranges::transform(outputs, output_paths.begin(), &Output::path);
  check_outputs(output_paths, input_paths);
}

int write_comparison_outputs(ComparisonView& view, const std::vector<std::string>& warnings,
                             const DiffRequest& request) {
  if (auto suggestion = suggest_split_option(view)) view.options.notes.push_back(*suggestion);
  for (const std::string& warning : warnings) {
    if (!std::ranges::contains(view.warnings, warning)) view.warnings.push_back(warning);
  }
  write_output_files(request, view.warnings,
                     [&](const OutputFormat& format, Request options, Sink& sink) {
                       format.write(view, options, sink);
                     });
  const std::optional<GateResult>& gate = view.comparison.gate;
  if (!gate || gate->status == GateStatus::kPass) return kExitDone;
  return report_gate(gate->status, describe_gate(view));
}

int write_suite_outputs(const Suite& suite, const DiffRequest& request) {
  write_output_files(request, suite.warnings,
                     [&](const OutputFormat& format, Request options, Sink& sink) {
                       format.write_suite(suite, options, sink);
                     });
  const GateStatus status = suite.get_gate_status().value_or(GateStatus::kPass);
  return status == GateStatus::kPass ? kExitDone : report_gate(status, describe_suite_gate(suite));
}

int print_to_stdout(const std::string& text) {
  OutputFiles().write(std::string(kStandardStream), [&](Sink& sink) { sink.write(text); });
  return kExitDone;
}

}  // namespace flamediff

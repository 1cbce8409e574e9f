#pragma once

#include "flamediff/report/report.h"
#include "flamediff/suite/suite.h"
#include "flamediff/svg/picture.h"

namespace flamediff {

void write_suite_text(const Suite& suite, const ReportOptions& options, Sink& sink);

/// Fits one GitHub comment.
void write_suite_markdown(const Suite& suite, const ReportOptions& options, Sink& sink);

void write_suite_json(const Suite& suite, const ReportOptions& options, Sink& sink);

/// Each stack starts with the name of its benchmark.
void write_suite_folded(const Suite& suite, bool leaf_first, Sink& sink);

/// The table of benchmarks, each linked to its interactive graph.
void write_suite_html(const Suite& suite, const PictureOptions& options, Sink& sink);

/// The table of benchmarks, above their static graphs.
void write_suite_svg(const Suite& suite, const PictureOptions& options, Sink& sink);

/// Returns what `write_output` writes.
[[nodiscard]] std::string render_to_string(const std::function<void(Sink&)>& write_output);

}  // namespace flamediff

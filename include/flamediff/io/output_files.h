#pragma once

#include <functional>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "flamediff/base/sink.h"
#include "flamediff/io/atomic_file.h"

namespace flamediff {

/// The name that stands for standard input or output.
constexpr std::string_view kStandardStream = "-";

using WriteOutput = std::function<void(Sink&)>;

/// Throws if the existing file at `path` must not be replaced by that at `replacement_path`.
using CheckReplacement =
    std::function<void(const std::string& path, const std::string& replacement_path)>;

/// Whether writing to `path` is writing to standard output, as with `/dev/stdout`.
[[nodiscard]] bool is_standard_output(const std::string& path);

/// Throws if an output is also an input or another output, or if its directory is missing.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

/// Makes a closed pipe and a file size limit errors of `write`, and makes an interrupt remove
/// temporary files.
void install_signal_handlers();

/// A command's outputs. Files are written beside their targets, and replace those only in
/// `commit`, so a run that fails leaves every existing file as it was.
class OutputFiles {
 public:
  explicit OutputFiles(CheckReplacement check_replacement = {})
      : check_replacement_(std::move(check_replacement)) {}

  /// A pipe or device is written at once. If its reader closes it, the rest is discarded.
  void write(const std::string& path, const WriteOutput& write_output);

  void commit();

 private:
  CheckReplacement check_replacement_;
  std::list<AtomicFile> files_;
};

/// Writes to standard error, where nothing can be done about a failure.
void write_to_stderr(std::string_view text);

/// Writes `flamediff: message` to standard error, as one printable line.
void report(std::string_view message);

}  // namespace flamediff

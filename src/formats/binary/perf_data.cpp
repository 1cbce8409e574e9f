#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/formats/binary/byte_reader.h"
#include "flamediff/formats/input_format.h"
#include "flamediff/io/subprocess.h"

namespace flamediff {
namespace {

constexpr std::string_view kPerfDataMagic = "PERFILE2";

using TemporaryFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Returns the offset at which the samples end, or 0 for the output of `perf record -o -`.
std::uint64_t read_perf_data_end(Input& input) {
  constexpr std::size_t kPipeHeaderBytes = 16;
  constexpr std::size_t kDataSectionPosition = 40;
  ByteReader reader(input, input.peek(kDataSectionPosition + 16));
  if (reader.read_bytes(kPerfDataMagic.size()) != kPerfDataMagic) {
    throw input.make_offset_error(0, "expected the perf.data signature PERFILE2");
  }
  if (reader.read_little_endian(8) == kPipeHeaderBytes) return 0;
  reader.read_bytes(kDataSectionPosition - reader.get_position());
  const std::uint64_t data_offset = reader.read_little_endian(8);
  const std::uint64_t data_size = reader.read_little_endian(8);
  if (data_size == 0) throw reader.make_error("perf record did not finish writing this file");
  return std::max({data_offset, data_size, data_offset + data_size});
}

/// perf needs a seekable, uncompressed file. The copy has no name, so it cannot be left behind.
TemporaryFile copy_to_temporary_file(Input& input) {
  TemporaryFile file(std::tmpfile(), std::fclose);
  bool is_written = file != nullptr;
  for (std::string_view bytes; is_written && !(bytes = input.peek(1)).empty();) {
    is_written = std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size();
    input.consume(bytes.size());
  }
  if (!is_written || std::fflush(file.get()) != 0) {
    throw Error("{}: cannot write a temporary copy for perf: {}", input.get_name(),
                get_errno_message());
  }
  return file;
}

std::string format_perf_log(std::string_view log) {
  constexpr std::size_t kMaxColumns = 300;
  return format_single_line(trim(replace_all(log, "\n", " ")), kMaxColumns);
}

void parse_perf_output(Subprocess& perf, const std::string& name, const ReadOptions& options,
                       ProfileBuilder& builder) {
  constexpr std::size_t kMaxLogBytes = 4096;
  Input output(name, [&](std::span<char> buffer) {
    const std::size_t size = perf.read_stdout(buffer);
    // Checked here, since the parser would blame the output that a failure has cut off.
    if (size > 0) return size;
    if (const ExitStatus status = perf.wait_for_exit(); !status.is_success()) {
      throw Error("{}: perf script {}: {}", name, describe_exit_status(status),
                  format_perf_log(perf.read_log(kMaxLogBytes)));
    }
    return size;
  });
  if (!output.peek(1).empty()) parse_perf_script(output, options, builder);
  const std::string log = format_perf_log(perf.read_log(kMaxLogBytes));
  if (log.empty()) return;
  const std::string message = fmt::format("{}: perf script: {}", name, log);
  // perf exits with status 0 after a truncated stream, and after the kernel has lost samples.
  if (log.contains("unexpected end")) throw Error("{}; the file is cut off", message);
  builder.get_profile().warnings.push_back(message);
  builder.get_profile().is_incomplete |= log.contains(" and lost ");
}

}  // namespace

DetectionScore score_perf_data_header(const InputHeader& header) {
  return header.bytes.starts_with(kPerfDataMagic) ? DetectionScore::kMagicNumber
                                                  : DetectionScore::kNone;
}

void parse_perf_data(Input& input, const ReadOptions& options, ProfileBuilder& builder) {
  const std::uint64_t data_end = read_perf_data_end(input);
  std::string path = input.get_name();
  TemporaryFile copy(nullptr, std::fclose);
  if (!input.is_regular_file()) {
    copy = copy_to_temporary_file(input);
    path = fmt::format("/proc/{}/fd/{}", getpid(), fileno(copy.get()));
  }
  if (const std::uint64_t file_size = std::filesystem::file_size(path); file_size < data_end) {
    throw input.make_offset_error(
        file_size, fmt::format("the file is cut off: its samples end at byte {}", data_end));
  }
  std::optional<Subprocess> perf;
  try {
    perf.emplace(SubprocessOptions{.arguments = {"perf", "script", "--input=" + path},
                                   .stdout_mode = StdoutMode::kPipe});
  } catch (const ProgramNotFoundError&) {
    throw Error(
        "{0}: reading perf.data requires perf, which is not on PATH; install it, or "
        "convert the file where it was recorded: perf script -i {0} > out.perf",
        input.get_name());
  }
  parse_perf_output(*perf, input.get_name(), options, builder);
}

}  // namespace flamediff

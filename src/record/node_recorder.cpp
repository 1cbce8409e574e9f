#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <algorithm>
#include <cmath>

#include "flamediff/base/pattern.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/record/files.h"
#include "flamediff/record/recorder.h"

namespace flamediff {
namespace {

/// Appends the nodes and samples of the .cpuprofile `part` to `merged`, under one root node.
void append_cpuprofile(boost::json::object& merged, boost::json::object part) {
  boost::json::array& nodes = merged.at("nodes").as_array();
  std::int64_t id_offset = 0;
  for (const boost::json::value& node : nodes) {
    id_offset = std::max(id_offset, node.at("id").as_int64());
  }
  const auto append_ids = [&](const boost::json::value& ids, boost::json::array& target) {
    for (const boost::json::value& id : ids.as_array()) target.push_back(id.as_int64() + id_offset);
  };
  bool is_root = true;
  for (boost::json::value& value : part.at("nodes").as_array()) {
    boost::json::object& node = value.as_object();
    node.at("id").as_int64() += id_offset;
    boost::json::array children;
    if (node.contains("children")) append_ids(node.at("children"), children);
    if (std::exchange(is_root, false)) {
      boost::json::value& root_children = nodes.at(0).as_object()["children"];
      if (root_children.is_null()) root_children.emplace_array();
      for (const boost::json::value& id : children) root_children.as_array().push_back(id);
    } else {
      node["children"] = std::move(children);
      nodes.push_back(std::move(value));
    }
  }
  append_ids(part.at("samples"), merged.at("samples").as_array());
  for (const boost::json::value& delta : part.at("timeDeltas").as_array()) {
    merged.at("timeDeltas").as_array().push_back(delta);
  }
  merged.at("endTime").as_int64() +=
      part.at("endTime").as_int64() - part.at("startTime").as_int64();
}

/// Writes the CPU time of each thread that loads it, in microseconds, to the file PID.THREAD_ID.
constexpr std::string_view kCpuTimeScript = R"(
const getCpuTime = () => {
  const usage = process.threadCpuUsage();
  return usage.user + usage.system;
};
if (process.threadCpuUsage) {
  const startTime = getCpuTime();
  const path = `${__dirname}/${process.pid}.${require("node:worker_threads").threadId}`;
  process.on("exit", () => require("node:fs").writeFileSync(path, `${getCpuTime() - startTime}`));
}
)";

double count_active_samples(const boost::json::object& profile) {
  std::set<std::int64_t> idle_ids;
  for (const boost::json::value& node : profile.at("nodes").as_array()) {
    if (node.at("callFrame").at("functionName") == "(idle)")
      idle_ids.insert(node.at("id").as_int64());
  }
  return static_cast<double>(std::ranges::count_if(
      profile.at("samples").as_array(),
      [&](const boost::json::value& id) { return !idle_ids.contains(id.as_int64()); }));
}

/// Returns the microseconds that one sample stands for, given the thread's CPU time. Idle samples
/// count with the median interval, so the cost of taking them is not charged to the active ones.
double estimate_sampling_interval(const boost::json::object& profile, double cpu_microseconds) {
  std::vector<std::int64_t> deltas;
  for (const boost::json::value& delta : profile.at("timeDeltas").as_array()) {
    deltas.push_back(delta.as_int64());
  }
  if (deltas.empty()) return 0;
  const auto median = deltas.begin() + std::ssize(deltas) / 2;
  std::ranges::nth_element(deltas, median);
  const auto sample_count = static_cast<double>(deltas.size());
  const double idle_count = sample_count - count_active_samples(profile);
  return (cpu_microseconds + idle_count * static_cast<double>(*median)) / sample_count;
}

void set_sampling_interval(boost::json::object& profile, double microseconds) {
  boost::json::array& deltas = profile.at("timeDeltas").as_array();
  std::ranges::fill(deltas, std::round(microseconds * 1000) / 1000);
  profile.at("endTime") = profile.at("startTime").as_int64() +
                          std::llround(microseconds * static_cast<double>(deltas.size()));
}

boost::json::object parse_cpuprofile(const RecordingJob& job, const std::filesystem::path& path) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;
  boost::json::error_code error;
  boost::json::value profile = boost::json::parse(read_file_bytes(path), error, {}, options);
  if (error) throw Error("{} wrote an invalid profile: {}", job.description, error.message());
  return std::move(profile.as_object());
}

std::string quote_node_option(const std::filesystem::path& path) {
  return fmt::format("\"{}\"", replace_all(replace_all(path.native(), "\\", "\\\\"), "\"", "\\\""));
}

/// Uses NODE_OPTIONS, which also reaches child processes. Each process and worker thread writes
/// its own file. V8 samples by the wall clock and skips samples on a busy machine, so the merged
/// profile gets the interval at which its samples sum to the measured CPU time.
class NodeRecorder : public Recorder {
 public:
  void record_profile(const RecordingJob& job) override {
    const std::filesystem::path cpu_time_directory = job.scratch_directory / "cpu-time";
    std::filesystem::create_directory(cpu_time_directory);
    write_file_bytes(cpu_time_directory / "preload.cjs", kCpuTimeScript);
    SubprocessOptions options = job.process;
    options.environment["NODE_OPTIONS"] +=
        fmt::format(" --cpu-prof --cpu-prof-interval=250 --cpu-prof-dir={} --require={}",
                    quote_node_option(job.scratch_directory),
                    quote_node_option(cpu_time_directory / "preload.cjs"));

    boost::json::object merged;
    double active_microseconds = 0;
    double timed_sample_count = 0;
    for (const std::filesystem::path& path : list_profile_parts(job, job.run_checked(options))) {
      boost::json::object part = parse_cpuprofile(job, path);
      std::string thread_name = path.filename();
      Pattern(R"(^CPU\.\d+\.\d+\.(\d+\.\d+)\..*)", "node").replace(thread_name, "\\1");
      // A terminated worker writes no CPU time.
      if (std::filesystem::exists(cpu_time_directory / thread_name)) {
        const double cpu_microseconds =
            parse_number(read_file_bytes(cpu_time_directory / thread_name)).value_or(0);
        const double sample_count = count_active_samples(part);
        active_microseconds += sample_count * estimate_sampling_interval(part, cpu_microseconds);
        timed_sample_count += sample_count;
      }
      if (merged.empty()) {
        merged = std::move(part);
      } else {
        append_cpuprofile(merged, std::move(part));
      }
    }
    if (active_microseconds > 0) {
      set_sampling_interval(merged, active_microseconds / timed_sample_count);
    }
    write_file_bytes(job.profile_path, boost::json::serialize(merged));
  }
};

}  // namespace

std::unique_ptr<Recorder> make_node_recorder() { return std::make_unique<NodeRecorder>(); }

}  // namespace flamediff

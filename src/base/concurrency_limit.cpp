#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

#include "flamediff/base/parallel.h"
#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

std::string read_first_line(const char* path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

std::size_t compute_concurrency_limit() {
  cpu_set_t mask;
  const std::size_t cpu_count = sched_getaffinity(0, sizeof mask, &mask) == 0
                                    ? CPU_COUNT(&mask)
                                    : std::thread::hardware_concurrency();
  // A container sees its own cgroup at the root of the hierarchy: version 2, or else version 1.
  std::string quota = read_first_line("/sys/fs/cgroup/cpu.max");
  if (quota.empty()) {
    quota = read_first_line("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") + " " +
            read_first_line("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  }
  return std::max<std::size_t>(1, std::min(cpu_count, parse_cpu_quota(quota).value_or(cpu_count)));
}

}  // namespace

std::size_t get_concurrency_limit() {
  static const std::size_t limit = compute_concurrency_limit();
  return limit;
}

std::optional<std::size_t> parse_cpu_quota(std::string_view text) {
  const std::optional<double> quota = parse_number(take_first_word(text));
  const std::optional<double> period = parse_number(take_first_word(text));
  if (!quota || !period || *quota <= 0 || *period <= 0) return std::nullopt;
  return static_cast<std::size_t>(std::ceil(*quota / *period));
}

}  // namespace flamediff

#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <string>

#include "flamediff/compat/string_map.h"
#include "flamediff/formats/perf/perf_line.h"

namespace flamediff {

/// Expands frames into their inlined calls with binutils' addr2line. Thread-safe.
class InlineResolver {
 public:
  explicit InlineResolver(bool include_context) : include_context_(include_context) {}

  /// Looks up the frames that are not cached, with one process for many addresses of a module.
  /// Throws ProgramNotFoundError without binutils.
  void resolve_frames(std::span<const PerfFrame> frames);

  /// The names that `resolve_frames` found, outermost first, each preceded by `;`; or empty.
  [[nodiscard]] std::string get_names(const PerfFrame& frame);

 private:
  struct Module {
    StringMap<std::string> names_by_address;
    StringMap<std::uint64_t> symbol_addresses;
    bool has_read_symbols = false;
  };

  void resolve_module_frames(const std::string& path, std::span<const PerfFrame> frames);

  bool include_context_;
  std::mutex mutex_;
  StringMap<Module> modules_;
};

}  // namespace flamediff

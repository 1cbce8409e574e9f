#include "flamediff/compat/collapse/inline_resolver.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <ranges>
#include <vector>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"
#include "flamediff/compat/collapse/perf_names.h"
#include "flamediff/io/input.h"
#include "flamediff/io/line_cursor.h"
#include "flamediff/io/subprocess.h"

namespace flamediff {
namespace {

/// A tool that rejects a file writes nothing, and the frames keep perf's names.
std::string read_tool_output(std::vector<std::string> arguments) {
  Subprocess process({.arguments = std::move(arguments), .stdout_mode = StdoutMode::kPipe});
  Input input("binutils", [&](std::span<char> buffer) { return process.read_stdout(buffer); });
  std::string output(input.peek(std::string::npos));
  process.wait_for_exit();
  return output;
}

/// The result has the names for each address, or an empty string where the lookup failed.
std::vector<std::string> run_addr2line(const std::string& path,
                                       const std::vector<std::uint64_t>& addresses,
                                       bool include_context) {
  constexpr std::size_t kMaxAddressesPerProcess = 4000;
  std::vector<std::string> results;
  for (const auto batch : std::views::chunk(addresses, kMaxAddressesPerProcess)) {
    std::vector<std::string> arguments{"addr2line", "-aifsC", "-e", path};
    for (const std::uint64_t address : batch) arguments.push_back(fmt::format("{:#x}", address));
    const std::string output = read_tool_output(std::move(arguments));
    const std::size_t expected_size = results.size() + batch.size();
    // Each address is followed by a function line and a location line, innermost call first.
    for (LineCursor lines(output); lines.has_line();) {
      const std::string_view function = lines.read_line();
      if (function.starts_with("0x")) {
        results.emplace_back();
        continue;
      }
      std::string_view location = lines.read_line();
      location = location.substr(0, location.find(" (discriminator"));
      if (results.empty() || (function == "??" && location == "??:0")) continue;
      const std::string name =
          include_context ? fmt::format("{}:{}", function, location) : std::string(function);
      results.back().insert(0, ";" + replace_all(name, ";", ":"));
    }
    results.resize(expected_size);
  }
  return results;
}

StringMap<std::uint64_t> read_symbol_addresses(const std::string& path) {
  StringMap<std::uint64_t> addresses;
  const std::string output = read_tool_output({"nm", "--defined-only", path});
  for (LineCursor lines(output); lines.has_line();) {
    std::string_view line = lines.read_line();
    const std::uint64_t address = parse_digits(take_first_word(line), 16);
    take_first_word(line);  // The symbol's type.
    addresses.try_emplace(std::string(trim(line)), address);
  }
  return addresses;
}

/// Only an absolute path is passed on, so that it cannot be taken for an option or `@file`.
bool is_resolvable_module(std::string_view module) {
  std::error_code ignored;
  return module.starts_with('/') && !is_jit_map(module) &&
         !module.substr(0, module.size() - 1).contains("kernel") &&
         std::filesystem::is_regular_file(module, ignored);
}

}  // namespace

void InlineResolver::resolve_frames(std::span<const PerfFrame> frames) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::vector<PerfFrame>> new_frames_by_module;
  for (const PerfFrame& frame : frames) {
    const std::string path(frame.module);
    if (modules_[path].names_by_address.try_emplace(std::string(frame.address)).second)
      new_frames_by_module[path].push_back(frame);
  }
  for (const auto& [path, new_frames] : new_frames_by_module) {
    if (is_resolvable_module(path)) resolve_module_frames(path, new_frames);
  }
}

void InlineResolver::resolve_module_frames(const std::string& path,
                                           std::span<const PerfFrame> frames) {
  Module& module = modules_[path];
  std::vector<std::uint64_t> addresses;
  for (const PerfFrame& frame : frames) addresses.push_back(parse_digits(frame.address, 16));
  const std::vector<std::string> names = run_addr2line(path, addresses, include_context_);

  // perf prints file offsets, which are not the addresses of a position-dependent executable.
  std::vector<std::string*> retried_names;
  addresses.clear();
  for (const auto& [frame, found_names] : std::views::zip(frames, names)) {
    std::string& cached_names = module.names_by_address[std::string(frame.address)];
    cached_names = found_names;
    std::string_view symbol = frame.symbol;
    const std::string_view offset = take_symbol_offset(symbol);
    if (!found_names.empty() || offset.empty()) continue;
    if (!std::exchange(module.has_read_symbols, true))
      module.symbol_addresses = read_symbol_addresses(path);
    const auto entry = module.symbol_addresses.find(symbol);
    if (entry == module.symbol_addresses.end()) continue;
    addresses.push_back(entry->second + parse_digits(offset, 16));
    retried_names.push_back(&cached_names);
  }
  for (auto&& [target, found_names] :
       std::views::zip(retried_names, run_addr2line(path, addresses, include_context_))) {
    *target = std::move(found_names);
  }
}

std::string InlineResolver::get_names(const PerfFrame& frame) {
  const std::scoped_lock lock(mutex_);
  return modules_[std::string(frame.module)].names_by_address[std::string(frame.address)];
}

}  // namespace flamediff

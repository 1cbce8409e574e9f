#include "flamediff/compat/collapse/perf_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "flamediff/base/scan.h"

namespace flamediff {
namespace {

/// Cuts `name` at its parameter list. A Go method such as `http.(*Client).Do` has none.
std::string_view strip_parameters(std::string_view name) {
  const std::size_t receiver_start = name.find(".(");
  if (receiver_start != std::string_view::npos && name.substr(receiver_start).contains(")."))
    return name;
  std::size_t index = name.find('(');
  while (index != std::string_view::npos && name.substr(index).starts_with("(anonymous namespace)"))
    index = name.find('(', index + 1);
  // A name such as `(anonymous)` is no parameter list.
  return index == 0 ? name : name.substr(0, index);
}

std::string format_function_name(std::string_view symbol, const PerfFrame& frame, bool is_java,
                                 const CollapseOptions& options) {
  std::string name(symbol);
  if (symbol == "[unknown]") {
    const bool has_module = !frame.module.empty() && frame.module != "[unknown]";
    name = fmt::format("[{}{}]",
                       has_module ? frame.module.substr(frame.module.rfind('/') + 1) : "unknown",
                       options.include_addresses ? fmt::format(" <{}>", frame.address) : "");
  }
  name.resize(strip_parameters(name).size());
  std::ranges::replace(name, ';', ':');
  std::erase_if(name, [](char c) { return c == '"' || c == '\''; });
  if (is_java && name.starts_with('L') && name.contains('/')) name.erase(0, 1);
  return name;
}

std::string_view get_annotation(std::string_view name, std::string_view module, bool is_inlined,
                                const CollapseOptions& options) {
  if (is_inlined) return name.contains("_[i]") ? "" : "_[i]";
  const bool is_kernel = module.starts_with('[') || module.ends_with("vmlinux");
  if (options.annotate_kernel && is_kernel && !module.contains("unknown")) return "_[k]";
  return options.annotate_jit && is_jit_map(module) && !name.contains("_[j]") ? "_[j]" : "";
}

}  // namespace

void append_root_name(std::string& out, const PerfHeader& header, const CollapseOptions& options) {
  for (const char c : header.command) out += c == ' ' ? '_' : c;
  if (!options.include_pid && !options.include_tid) return;
  // The Perl script reads a thread id of 0 as absent, and a lone id as the thread's.
  const bool has_both_ids = !header.pid.empty() && header.tid != "0";
  out.append("-").append(has_both_ids ? header.pid : "?");
  if (options.include_tid)
    out.append("/").append(has_both_ids || header.pid.empty() ? header.tid : header.pid);
}

bool is_jit_map(std::string_view module) {
  constexpr std::string_view kPrefix = "/tmp/perf-";
  module.remove_prefix(std::min(module.find(kPrefix), module.size()));
  return take_prefix(module, kPrefix) && !take_leading(module, is_digit).empty() &&
         module.starts_with(".map");
}

std::string_view take_symbol_offset(std::string_view& symbol) {
  std::string_view stem = symbol;
  const std::string_view digits = take_trailing(stem, is_hex_digit);
  if (digits.empty() || !take_suffix(stem, "+0x")) return {};
  symbol = stem;
  return digits;
}

std::string format_frame_names(const PerfFrame& frame, bool is_java,
                               const CollapseOptions& options) {
  PerfFrame cleaned = frame;
  take_symbol_offset(cleaned.symbol);
  take_suffix(cleaned.module, " (deleted)");
  if (cleaned.symbol.empty()) cleaned.symbol = "[unknown]";
  std::string names;
  // A JIT compiler's map writes inlined calls as `outer->inner`.
  for (const auto part : std::views::split(cleaned.symbol, std::string_view("->"))) {
    const std::string_view symbol(part);
    const bool is_inlined = !names.empty();
    if (is_inlined && (symbol.empty() || symbol.starts_with('('))) break;  // `operator->()`
    const std::string name = format_function_name(symbol, cleaned, is_java, options);
    names.append(";").append(name).append(
        get_annotation(name, cleaned.module, is_inlined, options));
  }
  return names;
}

std::string format_source_suffix(std::string_view line) {
  std::string text;
  for (std::size_t start = 0, end = 0; (start = line.find('[')) != std::string_view::npos &&
                                       (end = line.find(']', start)) != std::string_view::npos;
       line.remove_prefix(end + 1)) {
    text += line.substr(0, start);
  }
  std::ranges::replace(text += line, ';', ':');
  return trim(text).empty() ? "" : fmt::format(":{}", trim(text));
}

}  // namespace flamediff

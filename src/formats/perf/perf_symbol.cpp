#include "flamediff/formats/perf/perf_symbol.h"

#include <algorithm>
#include <string>

#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

bool is_address(std::string_view symbol) {
  constexpr std::size_t kBareAddressDigits = 16;
  const bool has_prefix = take_prefix(symbol, "0x");
  return (has_prefix || symbol.size() == kBareAddressDigits) &&
         std::ranges::all_of(symbol, is_hex_digit);
}

std::string_view get_module_location(std::string_view module) {
  if (module == "inlined" || module == "[unknown]") return {};
  const std::string_view name = get_base_name(module);
  if (name.starts_with("[kernel.") || name.starts_with("vmlinux") || name.contains(".ko")) {
    return "[kernel]";
  }
  return name.ends_with(".map") || name.starts_with("jitted-") ? "[jit]" : name;
}

}  // namespace

FrameId intern_perf_command(std::string_view command, ProfileBuilder& builder) {
  const std::string name = replace_all(command, " ", "_");
  return builder.intern_frame({.text = name, .name = name, .role = Role::kThread});
}

void append_perf_frames(std::string_view symbol, std::string_view module, ProfileBuilder& builder,
                        std::vector<FrameId>& frames) {
  std::string_view stem = symbol;
  if (!take_trailing(stem, is_hex_digit).empty() && take_suffix(stem, "+0x")) symbol = stem;
  take_suffix(module, " (deleted)");
  const std::string_view location = get_module_location(module);

  if (symbol.empty() || symbol == "[unknown]" || is_address(symbol)) {
    const std::string name(module.empty() ? "unknown" : get_base_name(module));
    frames.push_back(
        builder.intern_frame(name.starts_with('[') ? name : "[" + name + "]", location));
  } else if (location != "[jit]" || !symbol.contains(";::")) {
    frames.push_back(builder.intern_frame(symbol, location));
  } else {  // Java: Lpkg/Outer;::call->Lpkg/Inlined;::call
    for (std::size_t arrow_index = 0; arrow_index != std::string_view::npos;
         symbol = symbol.substr(0, arrow_index)) {
      arrow_index = symbol.rfind("->");
      std::string_view method =
          symbol.substr(arrow_index == std::string_view::npos ? 0 : arrow_index + 2);
      if (method.contains(";::")) take_prefix(method, "L");
      frames.push_back(builder.intern_frame(replace_all(method, ";", ":"), location));
    }
  }
}

}  // namespace flamediff

#include "flamediff/formats/json/samply_symbols.h"

#include <filesystem>

#include "flamediff/base/scan.h"
#include "flamediff/io/decode.h"
#include "flamediff/io/json_routes.h"

namespace flamediff {
namespace {

/// Both kinds of id start with a UUID: with dashes in lower case, or without in upper case.
std::string normalize_library_id(std::string_view id) {
  constexpr std::size_t kUuidDigitCount = 32;
  std::string digits;
  for (const char c : id) {
    if (is_hex_digit(c) && digits.size() < kUuidDigitCount) digits += static_cast<char>(c | 0x20);
  }
  return digits;
}

}  // namespace

std::optional<SamplySymbols> SamplySymbols::load_for_profile(const std::string& profile_path) {
  // samply replaces the last extension. The second name applies once `a.json.gz` is unpacked.
  for (const std::string& path :
       {std::filesystem::path(profile_path).replace_extension("syms.json").string(),
        profile_path + ".syms.json"}) {
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
      return SamplySymbols(path);
    }
  }
  return std::nullopt;
}

SamplySymbols::SamplySymbols(const std::string& path) {
  Library library;
  std::string library_id;
  std::vector<std::uint32_t> address_and_symbol;
  JsonRoutes routes;
  routes.add_route("string_table[]").on_string = [&](auto text) { strings_.emplace_back(text); };
  routes.add_route("data[].debug_id").on_string = [&](auto id) {
    library_id = normalize_library_id(id);
  };
  routes.add_route("data[].symbol_table[].symbol").on_number = [&](double index) {
    library.name_indices.push_back(to_json_index(index));
  };
  routes.add_route("data[].known_addresses[][]").on_number = [&](double number) {
    address_and_symbol.push_back(to_json_index(number));
  };
  routes.add_route("data[].known_addresses[]").on_close = [&] {
    if (address_and_symbol.size() != 2) throw JsonContentError("expected [address, symbol index]");
    library.symbol_by_address[address_and_symbol[0]] = address_and_symbol[1];
    address_and_symbol.clear();
  };
  routes.add_route("data[]").on_close = [&] {
    library_by_id_[library_id] = std::exchange(library, {});
  };
  Input input = decode_input(open_file(path, nullptr));
  routes.parse(input);
}

std::optional<std::string_view> SamplySymbols::find_symbol(std::string_view library_id,
                                                           std::uint32_t address) const {
  const auto library = library_by_id_.find(normalize_library_id(library_id));
  if (library == library_by_id_.end()) return std::nullopt;
  const auto& [name_indices, symbol_by_address] = library->second;
  const auto symbol = symbol_by_address.find(address);
  if (symbol == symbol_by_address.end() || symbol->second >= name_indices.size() ||
      name_indices[symbol->second] >= strings_.size()) {
    return std::nullopt;
  }
  return strings_[name_indices[symbol->second]];
}

}  // namespace flamediff

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace flamediff {

/// The symbol file that `samply record --unstable-presymbolicate` writes beside a profile.
class SamplySymbols {
 public:
  /// Returns nothing if the profile at `profile_path` has no symbol file.
  static std::optional<SamplySymbols> load_for_profile(const std::string& profile_path);

  /// `address` is relative to the library with this debug id or Breakpad id.
  [[nodiscard]] std::optional<std::string_view> find_symbol(std::string_view library_id,
                                                            std::uint32_t address) const;

 private:
  struct Library {
    std::vector<std::uint32_t> name_indices;  ///< By symbol, into `strings_`.
    std::unordered_map<std::uint32_t, std::uint32_t> symbol_by_address;
  };

  explicit SamplySymbols(const std::string& path);

  std::vector<std::string> strings_;
  std::unordered_map<std::string, Library> library_by_id_;
};

}  // namespace flamediff

#include <functional>

#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

constexpr SuffixSet kGoClosureMarkers{".func", ".gowrap", ".deferwrap", "-range"};

/// The text before a sequence number.
constexpr SuffixSet kSequenceMarkers{
    ".init.",  // Go
    "$",
    "$lambda-",
    "_closure",
    "$eval",
    "$fn__",  // Java, Kotlin, Groovy, Clojure
    "$_",
    "'lambda",
    "'unnamed",
    "<lambda_",  // Clang, MSVC
    "._omp_fn.",
    ".omp_outlined.",
    ".omp_outlined..",  // OpenMP
    "_block_invoke_",
    "_block_invoke.",  // Objective-C
    ">b__",
    ">d__",
    "DisplayClass",
    "|",  // C#
    "-fun-",
    "$^",  // Erlang
    "wasm-function[",
    "$func",
    "_unnamed_symbol",  // WebAssembly, LLDB
};

/// Clang leaves the first of each of these unnumbered.
constexpr SuffixSet kUnnumberedSuffixes{"_block_invoke", ".omp_outlined", ".omp_outlined."};

/// Whether a compiler assigned `number` by counting the constructs before it.
bool starts_sequence(const Token& number, std::string_view name) {
  const std::string_view prefix = number.prefix;
  if (prefix.empty() || (!number.suffix.empty() && is_letter(number.suffix[0]))) return false;
  if (prefix.ends_with('#')) {  // GCC, Rust, Swift, Julia: {lambda()#1}, {impl#3}, closure #1, #12
    return number.suffix.starts_with('}') || prefix.ends_with("closure #") || name.starts_with('#');
  }
  if (prefix.ends_with(':')) {  // Clang, PHP: (lambda at a.cpp:12:3), {closure:a.php:12}
    return name.contains("lambda at ") || name.contains("{closure");
  }
  if (kSequenceMarkers.matches_end(prefix)) return true;
  if (kGoClosureMarkers.matches_end(prefix)) {
    // `pkg.outer.func1` is a closure, but `pkg.func1` is a function with that name.
    return get_base_name(prefix.substr(0, prefix.find_last_of(".-"))).contains('.');
  }
  // OCaml, Julia: camlApp.parse_281, julia_parse_1204
  return prefix.ends_with('_') && number.suffix.empty() &&
         take_any_prefix(name, {"caml", "julia_", "japi1_", "jfptr_"});
}

/// Calls `visit(number)` for each sequence number, nested ones (`func1.2`, `b__3_0`) included.
template <typename Visit>
void for_each_sequence_number(std::string_view name, Visit visit) {
  // Bounds the rescans of `name` by `starts_sequence`.
  constexpr std::size_t kMaxNumberCount = 256;
  std::size_t number_count = 0;
  std::size_t nested_offset = std::string_view::npos;
  for_each_token<is_digit>(name, [&](const Token& number) {
    if (++number_count > kMaxNumberCount) return;
    const bool is_nested =
        number.prefix.size() == nested_offset && ends_with_any(number.prefix, {".", "_"});
    if (!is_nested && !starts_sequence(number, name)) return;
    nested_offset = number.prefix.size() + number.text.size() + 1;
    visit(number);
  });
}

}  // namespace

void parse_sequence_numbers(RuleContext& context) {
  // `line` orders by the first three numbers, and `column` distinguishes the rest.
  constexpr int kBitsPerNumber = 21;
  constexpr std::uint64_t kMaxNumber = (std::uint64_t{1} << kBitsPerNumber) - 1;
  const std::string_view name = context.frame.name;
  // Only the markers of Objective-C, LLDB, OCaml and Julia have none of this punctuation.
  if (!context.characters.contains_any(CharacterSet(".$'<-[#:")) && !name.starts_with('_') &&
      !name.starts_with("caml") && !name.starts_with('j')) {
    return;
  }
  bool is_sequence =
      kUnnumberedSuffixes.matches_end(name) ||
      (context.characters.contains_all(CharacterSet("'")) && name.contains("'lambda'"));
  std::uint64_t order = 0;
  int shift = 3 * kBitsPerNumber;
  if (context.characters.contains_all(CharacterSet("0"))) {
    for_each_sequence_number(name, [&](const Token& number) {
      is_sequence = true;
      if (shift == 0) return;
      shift -= kBitsPerNumber;
      order |= (std::min(parse_digits(number.text), kMaxNumber - 1) + 1) << shift;
    });
  }
  if (!is_sequence) return;
  const std::uint64_t hash = std::hash<std::string_view>()(name) + context.token_hash;
  context.frame.identity = Identity::kSequence;
  context.frame.position = {order, static_cast<std::uint32_t>(hash)};
}

std::string remove_sequence_numbers(std::string_view name) {
  const auto is_separator = [](char c) { return c == '.' || c == '_'; };
  std::string stem;
  std::string_view rest = name;
  for_each_sequence_number(name, [&](const Token& number) {
    std::string_view part = number.prefix.substr(name.size() - rest.size());
    take_trailing(part, is_separator);
    stem += part;
    rest = number.suffix;
  });
  take_trailing(rest, is_separator);
  return stem.append(rest);
}

}  // namespace flamediff

#include <functional>

#include "flamediff/match/rules/rules.h"
#include "flamediff/match/rules/tokens.h"

namespace flamediff {
namespace {

RuleResult apply_edits(RuleContext& context, const TextEditor& editor) {
  if (editor.has_edits()) context.set_name(context.strings.copy_string(editor.build_text()));
  return RuleResult::kContinue;
}

/// Records a removed `token` that distinguishes two functions of one build.
void add_identity_token(RuleContext& context, std::string_view token) {
  context.token_hash = context.token_hash * 31 + std::hash<std::string_view>()(token);
}

// Addresses.

RuleResult mask_address_name(RuleContext& context) {
  std::string_view rest = context.frame.name;
  if (rest.starts_with("0x") && take_numeric_id(rest) && rest.empty())
    context.set_name("[unknown]");
  rest = context.frame.name;
  if (take_suffix(rest, ")") && !take_number_suffix<is_hex_digit>(rest, " adapters(0x").empty()) {
    context.set_name(context.concatenate({rest, " adapters"}));
  }
  return RuleResult::kContinue;
}

RuleResult mask_unresolved_module(RuleContext& context) {
  std::string_view module = context.frame.name;
  if (!take_prefix(module, "[") || !take_suffix(module, "]")) return RuleResult::kContinue;
  if (std::string_view rest = module;
      take_suffix(rest, ">") && !take_number_suffix<is_hex_digit>(rest, " <").empty()) {
    module = rest;
  }
  if (module.starts_with("perf-") && module.ends_with(".map")) {
    module = "perf.map";
  } else if (module.starts_with("jitted-") && module.ends_with(".so")) {
    module = "jitted.so";
  } else if (module.starts_with("JIT] tid ") || module.starts_with("[JIT] tid ")) {
    module = "JIT";
  } else if (context.frame.location.empty() && module.contains(".so")) {
    context.frame.location = module;  // `match_files` matches the versions of a library.
  }
  context.set_name(context.concatenate({"[", module, "]"}));
  return RuleResult::kStop;
}

// Compilers.

/// A bare `.cold` stays: it is stable, and could be a Go or Java method.
bool take_compiler_suffixes(std::string_view& text) {
  std::string_view stem = text;
  take_suffix(stem, ".cold");
  bool has_suffix = false;
  while (!take_number_suffix(stem, ".").empty() &&
         take_any_suffix(stem, {".isra", ".part", ".constprop", ".llvm", ".__uniq", ".lto_priv",
                                ".cold", ".specialized", ".localalias", ".__part"})) {
    take_suffix(stem, ".cold");
    text = stem;
    has_suffix = true;
  }
  return has_suffix;
}

RuleResult strip_compiler_suffixes(RuleContext& context) {
  std::string_view name = context.frame.name;
  std::string_view outlined_region;  // OpenMP's are functions of their own.
  while (name.ends_with(']')) {
    const std::size_t offset = name.rfind(" [clone .");
    if (offset == std::string_view::npos) break;
    if (name.substr(offset).contains("omp_")) outlined_region = name.substr(offset);
    name = name.substr(0, offset);
  }
  std::string_view stem = name;
  if (std::optional<std::string_view> suffixes = take_parenthesized_suffix(stem)) {
    if (*suffixes == ".cold" || (take_compiler_suffixes(*suffixes) && suffixes->empty()))
      name = stem;
  }
  take_compiler_suffixes(name);
  if (!name.empty() && name.size() != context.frame.name.size()) {
    context.set_name(context.concatenate({name, outlined_region}));
  }
  return RuleResult::kContinue;
}

RuleResult strip_symbol_version(RuleContext& context) {
  std::string_view name = context.frame.name;
  const std::string_view version = take_trailing(name, [](char c) { return c != '@'; });
  if (take_any_suffix(name, {"@@", "@"}) && !name.empty() && version.contains('_') &&
      is_uppercase(version.front()) && is_digit(version.back())) {
    add_identity_token(context, version);
    context.set_name(name);
  }
  return RuleResult::kContinue;
}

RuleResult strip_rust_legacy_hash(RuleContext& context) {
  constexpr std::size_t kHashSize = 16;
  std::string_view name = context.frame.name;
  const bool is_mangled = name.starts_with("_ZN") && take_suffix(name, "E");
  if (name.size() <= kHashSize || name[name.size() - kHashSize - 1] != 'h')
    return RuleResult::kContinue;
  const std::string_view hash = take_number_suffix<is_hex_digit>(name, is_mangled ? "17h" : "::h");
  if (hash.size() == kHashSize) {
    add_identity_token(context, hash);
    context.set_name(is_mangled ? context.concatenate({name, "E"}) : name);
  }
  return RuleResult::kContinue;
}

/// In the v0 mangling, `Cs` starts a crate's hash and `B` a back reference, and `_` ends both. A
/// back reference is a byte offset, so it changes with the length of the hashes before it.
RuleResult strip_mangled_crate_hashes(RuleContext& context) {
  constexpr std::size_t kMinHashSize = 8;
  constexpr std::size_t kMaxHashSize = 11;  // 64 bits in base 62.
  constexpr std::size_t kMaxOffsetSize = 2;
  const std::string_view name = context.frame.name;
  if (!name.starts_with("_R") || !name.contains("Cs")) return RuleResult::kContinue;
  TextEditor editor(name);
  for (std::size_t offset = 2; offset < name.size(); ++offset) {
    std::string_view rest = name.substr(offset, kMaxHashSize + 3);
    const bool is_crate = take_prefix(rest, "Cs");
    if (!is_crate && !take_prefix(rest, "B")) continue;
    const std::string_view number = take_leading(rest, is_alphanumeric);
    if (!rest.starts_with('_') ||
        (is_crate ? number.size() < kMinHashSize : number.size() > kMaxOffsetSize))
      continue;
    add_identity_token(context, number);
    const std::size_t removed_size = number.size() + (is_crate ? 2 : 0);
    editor.replace_range(offset + 1, removed_size, "");
    offset += removed_size;
  }
  return apply_edits(context, editor);
}

/// The fields of a type argument change with every edit to that type.
RuleResult mask_go_shapes(RuleContext& context) {
  const std::string_view name = context.frame.name;
  TextEditor editor(name);
  std::size_t depth = 0;
  std::size_t body_offset = 0;
  for (std::size_t offset = name.find("go.shape."); offset < name.size(); ++offset) {
    if (name[offset] == '{') {
      if (depth == 0) body_offset = offset + 1;
      ++depth;
    }
    if (name[offset] != '}' || depth == 0) continue;
    --depth;
    if (depth == 0 && offset > body_offset) {
      add_identity_token(context, name.substr(body_offset, offset - body_offset));
      editor.replace_range(body_offset, offset - body_offset, "...");
    }
  }
  return apply_edits(context, editor);
}

// Classes that the JVM generates.

/// Removes the ids after `marker`, such as `$188/0x00007f60a413c208`, and returns the first.
std::optional<std::uint64_t> remove_ids_after(RuleContext& context, std::string_view marker) {
  const std::string_view name = context.frame.name;
  const std::size_t offset = name.find(marker);
  if (offset == std::string_view::npos) return std::nullopt;
  const std::string_view head = name.substr(0, offset + marker.size());
  std::string_view tail = name.substr(head.size());
  std::optional<std::uint64_t> first_id = take_numeric_id(tail);
  for (std::string_view rest = tail; take_any_prefix(rest, {"$", "/", ".", "+", "_"});
       tail = rest) {
    const std::optional<std::uint64_t> id = take_numeric_id(rest);
    if (!id) break;
    if (!first_id) first_id = id;
  }
  if (first_id) context.set_name(context.concatenate({head, tail}));
  return first_id;
}

RuleResult parse_jvm_lambda(RuleContext& context) {
  const std::optional<std::uint64_t> id = remove_ids_after(context, "$$Lambda");
  if (!id) return RuleResult::kContinue;
  context.frame.identity = Identity::kGenerated;
  context.frame.position = {*id};
  return RuleResult::kStop;
}

RuleResult strip_jvm_class_ids(RuleContext& context) {
  for (const char* const marker : {"LambdaForm$MH", "LambdaForm$DMH", "LambdaForm$BMH", "$Proxy",
                                   "$$_javassist", "$$SpringCGLIB$"}) {
    remove_ids_after(context, marker);
  }
  if (context.frame.name.contains("$Proxy")) {
    for (const char* const package : {"jdk.proxy", "jdk/proxy"}) remove_ids_after(context, package);
  }
  return RuleResult::kContinue;
}

RuleResult strip_jvm_accessor_id(RuleContext& context) {
  const std::string_view name = context.frame.name;
  if (name.contains("Generated") && name.contains("Accessor")) {
    remove_ids_after(context, "MethodAccessor");
    remove_ids_after(context, "ConstructorAccessor");
  }
  return RuleResult::kContinue;
}

/// Proxy generators end a class's name with `$$HEX`, or with `$Generator$RANDOM`.
RuleResult strip_proxy_class_tokens(RuleContext& context) {
  constexpr std::size_t kMinHashSize = 5;  // Leading zeros are omitted.
  constexpr std::size_t kRandomTokenSize = 8;
  TextEditor editor(context.frame.name);
  for_each_token<is_alphanumeric>(context.frame.name, [&](const Token& token) {
    std::string_view head = token.prefix;
    const bool is_hash = head.ends_with("$$") && token.text.size() >= kMinHashSize &&
                         all_bytes_match(token.text, is_hex_digit);
    if (!take_any_suffix(head, {"$$", "$"})) return;
    const bool is_random = token.text.size() >= kRandomTokenSize &&
                           ends_with_any(head, {"$HibernateProxy", "$HibernateInstantiator",
                                                "$ByteBuddy", "$MockitoMock", "$auxiliary"});
    if (is_hash || is_random) {
      editor.replace_range(head.size(), token.prefix.size() - head.size() + token.text.size(), "");
    }
  });
  return apply_edits(context, editor);
}

// Tokens that are recognisable by their form alone.

/// A quick test that reads few bytes of most names: each such run covers one of the probed indices.
bool has_hex_run(std::string_view text, std::size_t min_size) {
  for (std::size_t index = min_size - 1; index < text.size(); index += min_size) {
    std::string_view head = text.substr(0, index);
    std::string_view tail = text.substr(index);
    const std::size_t tail_size = take_leading(tail, is_hex_digit).size();
    if (tail_size > 0 && tail_size + take_trailing(head, is_hex_digit).size() >= min_size)
      return true;
  }
  return false;
}

RuleResult mask_long_numbers(RuleContext& context) {
  constexpr std::size_t kMinTokenSize = 8;
  constexpr std::size_t kMinAddressSize = 9;  // A 32-bit constant may be part of a name.
  constexpr std::size_t kMinSeedSize = 12;
  constexpr std::size_t kMinDigestSize = 16;
  const std::string_view name = context.frame.name;
  if (!has_hex_run(name, kMinTokenSize)) return RuleResult::kContinue;
  TextEditor editor(name);
  for_each_token<is_hex_digit>(name, [&](const Token& token) {
    if (token.text.size() < kMinTokenSize) return;
    const std::size_t offset = token.prefix.size();
    std::string_view head = token.prefix;
    std::string_view tail = token.suffix;
    if (head.ends_with("0x")) {
      if (token.text.size() < kMinAddressSize) return;
      // VTune's `func@0x180008ce8` is where a function starts.
      if (head.ends_with("@0x")) add_identity_token(context, token.text);
      editor.replace_token(token, "...");
    } else if (starts_with_uuid(name.substr(offset))) {
      editor.replace_range(offset, kUuidLayout.size(), "...");
    } else if (take_suffix(head, "[") && tail.starts_with("]::") && !head.empty() &&
               is_word_char(head.back()) && token.text.size() >= kMinSeedSize) {
      add_identity_token(context, token.text);  // A crate's disambiguator.
      editor.replace_range(head.size(), token.text.size() + 2, "");
    } else if (head = token.prefix; is_digits(token.text)) {
      // A seeded hash, whose minus sign becomes another underscore, and an object id.
      if (take_trailing(head, [](char c) { return c == '_'; }).size() < 2 || head.empty() ||
          token.text.size() < kMinSeedSize) {
        return;
      }
      if (std::string_view rest = tail; take_prefix(rest, "_") && take_numeric_id(rest))
        tail = rest;
      editor.replace_range(head.size(), name.size() - tail.size() - head.size(), "");
    } else if (is_hex_number(token.text, kMinDigestSize)) {
      add_identity_token(context, token.text);
      editor.replace_token(token, "...");
    }
  });
  return apply_edits(context, editor);
}

constexpr auto kTokenRules = std::to_array<Rule>({
    {"0", mask_address_name},            // async-profiler: 0x7f12ab, I2C/C2I adapters(0xba)
    {"[", mask_unresolved_module},       // perf: [lib <7f12ab>], [perf-123.map]
    {".", strip_compiler_suffixes},      // GCC, Clang: f.isra.26, f(int) (.llvm.2), f [clone .cold]
    {"@_0", strip_symbol_version},       // ELF: memcpy@@GLIBC_2.14
    {"0", strip_rust_legacy_hash},       // Rust: main::hc2aaa9b4591a10c7
    {"_0", strip_mangled_crate_hashes},  // Rust: _RNvCs1a2b3c4d5e6_3app5parse
    {"[{", mask_go_shapes},              // Go: slices.Sort[go.shape.struct { ID int }]
    {"$0", parse_jvm_lambda},            // JVM: A$$Lambda$188/0x00007f60a413c208.run
    {"$0", strip_jvm_class_ids},         // JVM: LambdaForm$MH.0x7fb0, jdk.proxy1.$Proxy0
    {"0", strip_jvm_accessor_id},        // JVM: GeneratedMethodAccessor5
    {"$", strip_proxy_class_tokens},     // JVM: A$$EnhancerByGuice$$3f4e5d6c, A$ByteBuddy$x9GkQ2aB
    {"0",
     mask_long_numbers},  // #<Class:0x55d0c1a2b3c8>, app[1a2b3c4d5e6f7a8b], erb__1234567890123_80
});

}  // namespace

void mask_name_tokens(RuleContext& context) { apply_rules(kTokenRules, context); }

}  // namespace flamediff

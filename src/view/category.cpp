#include "flamediff/view/category.h"

#include <algorithm>
#include <array>

#include "flamediff/analysis/frame_roles.h"
#include "flamediff/base/scan.h"
#include "flamediff/base/text.h"

namespace flamediff {
namespace {

using Text = std::string_view;

enum class Match : std::uint8_t {
  kNameIs,
  kNameStarts,
  kLocationStarts,
  kDirectoryIs,
  kExtensionIs
};

struct Rule {
  Text category;
  Match match;
  Text any_of;  ///< Separated by `|`.
};

/// The first that matches decides.
constexpr auto kRules = std::to_array<Rule>({
    {"Regular expression", Match::kNameStarts, "RegExp:"},
    {"JIT", Match::kNameIs,
     "Interpreter|call_stub|vtable stub|itable stub|I2C/C2I adapters|[perf.map]"},
    {"JIT", Match::kNameStarts, "Builtin:|BytecodeHandler:|Stub:"},
    {"Kernel", Match::kLocationStarts, "[kernel"},
    {"Unknown", Match::kNameIs, "[unknown]|(not listed in the report)"},
    {"Third-party", Match::kDirectoryIs,
     "site-packages|dist-packages|node_modules|pkg/mod|gems|.cargo/registry|vendor"},
    {"Standard library", Match::kLocationStarts, "<frozen |node:"},
    {"Standard library", Match::kDirectoryIs, "lib/python3|go/src|usr/include|lib/ruby|rustc"},
    {"Standard library", Match::kNameStarts,
     "java/|java.|javax/|javax.|jdk/|jdk.|sun/|sun.|com/sun/|com.sun.|kotlin/|kotlin.|"
     "scala/|scala.|"
     "groovy/|groovy.|std::|__gnu_cxx::|core::|alloc::|runtime.|reflect.|strconv.|strings.|bytes.|"
     "sync.|fmt.|sort.|regexp.|syscall.|encoding/|compress/|crypto/|internal/|net/|text/|unicode/"},
    {"Native", Match::kExtensionIs, ".so|.dll|.dylib"},
    {"Native", Match::kDirectoryIs, "usr/lib"},
});

/// The table with one text to a row.
std::vector<Rule> split_rules() {
  std::vector<Rule> rules;
  for (const Rule& rule : kRules) {
    for (Text rest = rule.any_of; !rest.empty();) {
      rules.push_back({rule.category, rule.match, take_until(rest, '|')});
    }
  }
  return rules;
}

bool is_version_char(char c) { return is_digit(c) || c == '.'; }

/// Whether `components` are whole directory names in `path`. `python3` also matches `python3.12`.
bool has_directory(Text path, Text components) {
  for (std::size_t index = path.find(components); index != Text::npos;
       index = path.find(components, index + 1)) {
    Text rest = path.substr(index + components.size());
    if (is_digit(components.back())) take_leading(rest, is_version_char);
    if ((index == 0 || path[index - 1] == '/') && rest.starts_with('/')) return true;
  }
  return false;
}

/// A version may follow the extension, as in `libc.so.6`.
bool has_extension(Text path, Text extension) {
  take_trailing(path, is_version_char);
  return path.ends_with(extension);
}

bool matches_rule(const Rule& rule, Text name, Text location) {
  if (rule.match == Match::kDirectoryIs) return has_directory(location, rule.any_of);
  if (rule.match == Match::kExtensionIs) return has_extension(location, rule.any_of);
  const Text subject = rule.match == Match::kLocationStarts ? location : name;
  if (subject.empty() || subject[0] != rule.any_of[0]) return false;
  return rule.match == Match::kNameIs ? subject == rule.any_of : subject.starts_with(rule.any_of);
}

/// Go's `github.com/user/pkg.Func`.
bool has_domain(Text name) {
  const Text host = name.substr(0, name.find('/'));
  return host.size() < name.size() && host.contains('.') &&
         std::ranges::all_of(host, [](char c) { return is_word_char(c) || c == '.' || c == '-'; });
}

}  // namespace

std::string_view get_category(const Frame& frame, const std::vector<CategoryRule>& rules) {
  for (const CategoryRule& rule : rules) {
    for (const Text text : {frame.text, frame.name, frame.location}) {
      if (!text.empty() && rule.pattern.matches_text(text)) return rule.name;
    }
  }
  const FrameRole role = get_frame_role(frame.name);
  if (role == FrameRole::kGarbageCollector) return "Garbage collector";
  if (role == FrameRole::kCompiler) return "Compiler";
  if (role == FrameRole::kIdle) return "Idle";
  const std::string location = replace_all(frame.location, "\\", "/");
  static const std::vector<Rule> built_in = split_rules();
  for (const Rule& rule : built_in) {
    if (matches_rule(rule, frame.name, location)) return rule.category;
  }
  if (!location.empty()) return "Ours";
  if (frame.name.empty()) return "Unknown";
  if (has_domain(frame.name)) return "Third-party";
  // Java and Go frames name no file, but unlike native symbols they have a dot.
  const bool is_managed =
      frame.name.contains('.') && !frame.name.contains("::") && !frame.name.starts_with('[');
  return is_managed ? "Ours" : "Native";
}

}  // namespace flamediff

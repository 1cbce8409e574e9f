#include "flamediff/match/rules/rules.h"

namespace flamediff {
namespace {

RuleResult strip_jit_tier_suffix(RuleContext& context) {
  std::string_view rest = context.frame.text;
  if (take_any_suffix(rest, {"_[j]", "_[i]", "_[0]", "_[1]"}) && !rest.empty())
    context.set_name(rest);
  return RuleResult::kContinue;
}

RuleResult strip_v8_tier_prefix(RuleContext& context) {
  std::string_view rest = context.frame.text;
  if (!take_any_prefix(
          rest, {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"}) ||
      rest.starts_with(':')) {
    return RuleResult::kContinue;
  }
  // `o` marks on-stack replacement, and `'` code that is specialised to a context.
  if (take_any_prefix(rest, {"~", "^", "+", "*", "o+", "o*"})) take_prefix(rest, "'");
  const bool is_anonymous = rest.empty() || rest.starts_with(' ');
  context.set_name(is_anonymous ? context.concatenate({"(anonymous)", rest}) : rest);
  return RuleResult::kContinue;
}

RuleResult strip_dotnet_tier_suffix(RuleContext& context) {
  std::string_view rest = context.frame.text;
  if (take_any_suffix(rest, {"[QuickJitted]", "[MinOptJitted]", "[Optimized]", "[OptimizedTier1]",
                             "[OptimizedTier1OSR]", "[InstrumentedTier]",
                             "[InstrumentedTierOptimized]", "[PreJIT]", "[ReadyToRun]"}) &&
      rest.ends_with(')')) {
    context.set_name(rest);
  }
  return RuleResult::kContinue;
}

RuleResult strip_code_offset(RuleContext& context) {
  std::string_view rest = context.frame.text;
  take_number_suffix<is_hex_digit>(rest, "/0x");  // The kernel appends the function's size.
  const bool has_offset = !take_number_suffix<is_hex_digit>(rest, "+0x").empty() ||
                          !take_number_suffix<is_hex_digit>(rest, " + 0x").empty() ||
                          !take_number_suffix(rest, "+").empty() ||
                          !take_number_suffix(rest, " + ").empty();
  if (has_offset && !rest.empty() && !ends_with_any(rest, {"+", "$$Lambda"})) {
    context.set_name(rest);
  }
  return RuleResult::kContinue;
}

constexpr auto kCodeMarkRules = std::to_array<Rule>({
    {"_[", strip_jit_tier_suffix},     // perf, async-profiler: f_[j], f_[1]
    {":", strip_v8_tier_prefix},       // Node.js under perf: JS:*fib, LazyCompile:~f
    {"([", strip_dotnet_tier_suffix},  // .NET under perf: void [App] A::F()[QuickJitted]
    {"+0", strip_code_offset},         // perf, bpftrace: f+0x2e, vfs_read+142
});

}  // namespace

void strip_code_marks(RuleContext& context) { apply_rules(kCodeMarkRules, context); }

}  // namespace flamediff

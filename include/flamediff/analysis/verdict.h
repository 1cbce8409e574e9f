#pragma once

#include <cstdint>
#include <string_view>

#include "flamediff/profile/value_pair.h"

namespace flamediff {

enum class Verdict : std::uint8_t { kNoise, kRegression, kImprovement };

/// The verdict for a change that is known to be real.
[[nodiscard]] inline Verdict classify_change(double change) {
  if (change == 0) return Verdict::kNoise;
  return change > 0 ? Verdict::kRegression : Verdict::kImprovement;
}

[[nodiscard]] inline std::string_view get_name(Verdict verdict) {
  if (verdict == Verdict::kNoise) return "noise";
  return verdict == Verdict::kRegression ? "regression" : "improvement";
}

/// Selects one of a function's two costs.
enum class Scope : std::uint8_t {
  kSelf,   ///< Stacks that end in the function.
  kTotal,  ///< Stacks through it, each once however often it recurses.
};

template <typename Value>
struct ByScope {
  Value self{};
  Value total{};

  [[nodiscard]] Value& operator[](Scope scope) { return scope == Scope::kSelf ? self : total; }
  [[nodiscard]] const Value& operator[](Scope scope) const {
    return scope == Scope::kSelf ? self : total;
  }
};

using FunctionAmounts = ByScope<ValuePair>;

}  // namespace flamediff

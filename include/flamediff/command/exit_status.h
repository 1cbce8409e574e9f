#pragma once

namespace flamediff {

constexpr int kExitDone = 0;
constexpr int kExitGateFailed = 1;
constexpr int kExitError = 2;

}  // namespace flamediff

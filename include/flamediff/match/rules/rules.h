#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "flamediff/match/rules/rule.h"

namespace flamediff {

constexpr std::string_view kKernelLocation = "[kernel]";

/// Applies every built-in rule to `frame`. Returns the sampled line that it dropped, or 0.
std::uint32_t apply_builtin_rules(Frame& frame, StringArena& strings, FrameDialect dialect);

// The stages of `apply_builtin_rules`, in order.

/// Recognises a frame that holds a process or thread id; kStop if it is one.
RuleResult parse_thread_frame(RuleContext& context);

/// Removes JIT tier marks and code offsets, which surround both name and location.
void strip_code_marks(RuleContext& context);

/// Splits the text into name, location and position.
void parse_source_position(RuleContext& context);

/// Removes addresses, hashes, ids and compiler suffixes from the name.
void mask_name_tokens(RuleContext& context);

/// Gives a name with sequence numbers Identity::kSequence, with the numbers as its position.
void parse_sequence_numbers(RuleContext& context);

/// Gives Role::kThread to a name such as `pool-1-thread-7`, which has no thread id.
void detect_pool_thread(RuleContext& context);

// Shared by several stages, or with the passes that compare runs.

/// `name` without its sequence numbers.
[[nodiscard]] std::string remove_sequence_numbers(std::string_view name);

/// `path` with `*` for each version, hash, port and id.
[[nodiscard]] std::string mask_path_tokens(std::string_view path);

/// Whether the digits `number` of a thread's name may be a counter: `-7` or `Thread7`, not `x264`.
[[nodiscard]] bool is_thread_counter(const Token& number);

/// Whether `name` contains a word such as `thread`, `worker` or `pool`.
[[nodiscard]] bool has_pool_keyword(std::string_view name);

/// Whether `path` is a JavaScript file, for which profilers give the position of a definition.
[[nodiscard]] bool is_script_path(std::string_view path);

/// `text` without its final `:LINE`, if it has one.
[[nodiscard]] std::optional<std::string_view> strip_line_suffix(std::string_view text);

}  // namespace flamediff

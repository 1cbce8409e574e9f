#include "flamediff/profile/profile.h"

namespace flamediff {

double Run::get_total() const {
  double sum = 0;
  for (const StackAmount& stack : stacks) sum += stack.amount;
  return sum;
}

void Run::scale(double factor) {
  for (StackAmount& stack : stacks) stack.amount *= factor;
  for (LineValue& line : line_values) line.value *= factor;
  if (auto* const weight = std::get_if<SampleWeight>(&sampling)) weight->value *= factor;
  reporting_threshold *= factor;
  excluded_value *= factor;
}

void Run::merge_duplicate_stacks(NodeId node_count) {
  FlatArray<std::uint32_t> position_by_node(node_count);  // Zero for a node not seen yet.
  std::uint32_t kept_count = 0;
  for (const StackAmount stack : stacks) {
    if (std::uint32_t& position = position_by_node[stack.node]; position != 0) {
      stacks[position - 1].amount += stack.amount;
    } else {
      stacks[kept_count] = stack;
      position = ++kept_count;
    }
  }
  stacks.truncate(kept_count);
}

}  // namespace flamediff

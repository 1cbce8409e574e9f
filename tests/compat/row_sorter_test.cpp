#include "flamediff/compat/row_sorter.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <random>

#include "flamediff/compat/reverse_rows.h"
#include "flamediff/compat/row_tree.h"
#include "support.h"

namespace flamediff::test {
namespace {

using CountByStack = std::map<std::string, double>;

/// Few distinct bytes, on both sides of `;`, so that names are often prefixes of each other.
std::string generate_stack_text(std::mt19937& generator, std::size_t max_size) {
  std::string stack(generator() % max_size, ' ');
  for (char& c : stack) c = "aa.;;\xE9"[generator() % 6];
  return stack;
}

RowList sort_random_rows(std::mt19937& generator, CountByStack& expected) {
  RowSorter sorter;
  for (int index = 0; index < 300; ++index) {
    const std::string stack = generate_stack_text(generator, 8);
    expected[stack] += index;
    sorter.add_row_copy(stack, {0, static_cast<double>(index)});
    if (generator() % 20 == 0) sorter.finish_batch();
  }
  return std::move(sorter).finish_list();
}

std::string format_row_list(const RowList& list) {
  std::string text;
  Sink sink([&](std::string_view bytes) { text += bytes; });
  write_rows(
      list,
      [](std::string_view stack, ValuePair values, std::string& out) {
        out += fmt::format("{} {}\n", stack, values.after);
      },
      sink);
  sink.flush();
  return text;
}

std::string format_counts(const CountByStack& counts) {
  std::string text;
  for (const auto& [stack, count] : counts) text += fmt::format("{} {}\n", stack, count);
  return text;
}

}  // namespace

TEST(RowSorter, SortsAndSumsAsAnOrderedMapDoes) {
  std::mt19937 generator(1);
  for (int round = 0; round < 50; ++round) {
    CountByStack expected;
    RowList first = sort_random_rows(generator, expected);
    ASSERT_EQ(format_row_list(first), format_counts(expected));
    std::array lists{std::move(first), sort_random_rows(generator, expected),
                     sort_random_rows(generator, expected)};
    const RowList merged = merge_row_lists(lists);
    ASSERT_EQ(format_row_list(merged), format_counts(expected));
  }
}

TEST(RowSorter, SortsRowsThatAreGivenByTheirSuffixes) {
  std::mt19937 generator(5);
  for (int round = 0; round < 50; ++round) {
    CountByStack expected;
    RowSorter sorter;
    std::string stack;
    for (int index = 0; index < 300; ++index) {
      const std::size_t shared_size = generator() % (stack.size() + 1);
      stack = stack.substr(0, shared_size) + generate_stack_text(generator, 8);
      expected[stack] += index;
      sorter.add_row_suffix(stack, shared_size, {0, static_cast<double>(index)});
    }
    ASSERT_EQ(format_row_list(std::move(sorter).finish_list()), format_counts(expected));
  }
}

TEST(RowSorter, KeepsRowsThroughGarbageCollectionAndAcrossOutputBlocks) {
  std::mt19937 generator(2);
  CountByStack expected;
  while (expected.size() < 300) expected[generate_stack_text(generator, 20'000)] = 0;
  RowSorter sorter;
  for (int repetition = 0; repetition < 12; ++repetition) {
    for (auto& [stack, count] : expected) {
      sorter.add_row_copy(stack, {0, 1});
      ++count;
    }
  }
  EXPECT_TRUE(format_row_list(std::move(sorter).finish_list()) == format_counts(expected));
}

TEST(ReverseRows, TruncationChangesNoFrameAboveTheMinimum) {
  constexpr double kMinValue = 3;
  std::mt19937 generator(4);
  RowSorter sorter;
  std::vector<std::string> stacks{"a"};
  while (stacks.size() < 300) {
    const std::string& callees = stacks[generator() % stacks.size()];
    stacks.push_back("a" + generate_stack_text(generator, 300) + callees);
    sorter.add_row_copy(stacks.back(), {0, 1});
  }
  const RowList list = std::move(sorter).finish_list();
  const auto list_wide_frames = [&](const RowList& rows) {
    std::vector<std::string> frames;
    walk_row_tree(
        rows,
        [&](const RowNode& node) {
          if (node.total.after < kMinValue) return false;
          frames.push_back(fmt::format("{} {} {} {} {}", node.depth, node.name, node.offset,
                                       node.total.after, node.self.after));
          return true;
        },
        [](const RowNode&) {});
    return frames;
  };
  const RowList whole = reverse_rows(list, 0);
  const RowList truncated = reverse_rows(list, kMinValue);
  EXPECT_LT(format_row_list(truncated).size(), format_row_list(whole).size());
  EXPECT_TRUE(list_wide_frames(truncated) == list_wide_frames(whole));
}

TEST(RowTree, VisitsEachPrefixOnceWithItsTotal) {
  std::mt19937 generator(3);
  for (int round = 0; round < 50; ++round) {
    CountByStack counts;
    const RowList list = sort_random_rows(generator, counts);
    CountByStack expected;
    for (const auto& [stack, count] : counts) {
      for (std::size_t end = 0; end <= stack.size() && !stack.empty(); ++end) {
        if (end == stack.size() || stack[end] == ';') expected[stack.substr(0, end)] += count;
      }
    }
    CountByStack actual;
    std::string path;
    walk_row_tree(
        list,
        [&](const RowNode& node) {
          node.update_path(path);
          EXPECT_TRUE(node.depth == 0 || actual.emplace(path, node.total.after).second) << path;
          return true;
        },
        [](const RowNode&) {});
    ASSERT_EQ(actual, expected);
  }
}

}  // namespace flamediff::test

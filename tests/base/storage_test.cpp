#include <atomic>
#include <stdexcept>

#include "flamediff/base/flat_array.h"
#include "flamediff/base/parallel.h"
#include "flamediff/profile/name_table.h"
#include "support.h"

namespace flamediff::test {

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move): the state under test.
TEST(FlatArray, IsEmptyAndUsableAfterAMove) {
  FlatArray<int> source(3);
  const FlatArray<int> destination = std::move(source);
  EXPECT_EQ(destination.size(), 3);
  ASSERT_EQ(source.size(), 0);
  source.push_back(7);
  EXPECT_EQ(source[0], 7);
}

TEST(StringArena, DoesNotWriteIntoBlocksThatWereMovedAway) {
  StringArena source;
  const std::string_view first = source.copy_string("first");
  StringArena destination = std::move(source);
  const std::string_view second = source.copy_string("second");
  const std::string_view third = destination.copy_string("THIRD");
  EXPECT_THAT((std::vector{first, second, third}), ElementsAre("first", "second", "THIRD"));
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

TEST(ParallelFor, NestedCallsRunEveryJobOnce) {
  std::atomic<std::size_t> sum = 0;
  parallel_for(8, [&](std::size_t outer) {
    parallel_for(8, [&](std::size_t inner) { sum += 8 * outer + inner; });
  });
  EXPECT_EQ(sum, 63 * 64 / 2);
}

TEST(ParallelFor, RethrowsTheExceptionOfTheLowestIndex) {
  for (int round = 0; round < 200; ++round) {
    const auto run_jobs = [] {
      parallel_for(50, [](std::size_t index) {
        if (index >= 20) throw std::runtime_error(std::to_string(index));
      });
    };
    ASSERT_THAT(run_jobs, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("20")));
  }
}

TEST(ParallelFor, RangesCoverEachIndexOnce) {
  for (const std::size_t count : {0UL, 1UL, kMinParallelSteps, 3 * kMinParallelSteps + 1}) {
    std::vector<int> visit_counts(count);
    parallel_for_ranges(count, 1, [&](std::size_t first, std::size_t end) {
      for (std::size_t index = first; index < end; ++index) ++visit_counts.at(index);
    });
    EXPECT_THAT(visit_counts, testing::Each(1));
  }
}

TEST(ParallelFor, ParsesTheCgroupQuota) {
  EXPECT_EQ(parse_cpu_quota("150000 100000"), 2);
  EXPECT_EQ(parse_cpu_quota("max 100000"), std::nullopt);
  EXPECT_EQ(parse_cpu_quota("-1 100000"), std::nullopt);
}

}  // namespace flamediff::test

#include "flamediff/profile/profile_builder.h"

#include <fmt/format.h>

#include <random>

#include "support.h"

namespace flamediff::test {
namespace {

/// Adds seeded stacks, as folded text or as frames.
void add_random_block(unsigned seed, ProfileBuilder& builder) {
  std::mt19937 random(seed);
  for (int count = 0; count < 100; ++count) {
    Texts names(1 + random() % 6);
    for (std::string& name : names) name = fmt::format("f{}", random() % (3 + seed));
    const SampleValue sample{static_cast<double>(random()) / 7, 1};
    if (seed % 2 == 0) {
      builder.add_folded_sample(fmt::format("{}", fmt::join(names, ";")), sample);
      continue;
    }
    std::vector<FrameId> stack;
    for (const std::string& name : names) stack.push_back(builder.intern_frame(name, "module"));
    builder.add_sample(stack, sample);
    builder.add_line_value(stack.back(), 1 + random() % 3, sample.value);
  }
  builder.flush_queue();
}

/// Every id and value, so that equal text means identical profiles.
std::string dump_profile(const Profile& profile) {
  std::string text = fmt::format("{}\n", profile.runs[0].get_sample_weight());
  for (const Frame& frame : profile.frames)
    text += fmt::format("{} {}\n", frame.text, frame.location);
  for (const auto& [node, amount] : profile.runs[0].stacks) {
    text += fmt::format("{} {} {}\n", node, fmt::join(profile.tree.get_path(node), ";"), amount);
  }
  for (const auto& [frame, line, value] : profile.runs[0].line_values)
    text += fmt::format("{}:{} {}\n", frame, line, value);
  return text;
}

}  // namespace

TEST(ProfileBuilder, ReplayedBlocksGiveTheSameProfileAsDirectOnes) {
  ProfileBuilder direct("in");
  ProfileBuilder replayed("in");
  std::array workers{ProfileBuilder(ProfileBuilder::Recording{}),
                     ProfileBuilder(ProfileBuilder::Recording{})};
  std::mt19937 random(1);
  for (unsigned block = 0; block < 40; ++block) {
    add_random_block(block, direct);
    const std::size_t worker = random() % (workers.size() + 1);
    add_random_block(block, worker < workers.size() ? workers[worker] : replayed);
    if (worker < workers.size()) replayed.replay_recording(workers[worker]);
  }
  EXPECT_EQ(dump_profile(std::move(replayed).build_profile()),
            dump_profile(std::move(direct).build_profile()));
}

TEST(ProfileBuilder, ChecksTheDepthOfInsertedNodes) {
  ProfileBuilder builder("in");
  const FrameId frame = builder.intern_frame("f");
  NodeId node = kRoot;
  for (std::size_t depth = 0; depth <= limits::kStackDepth; ++depth)
    node = builder.insert_node(node, frame);
  EXPECT_THROW(static_cast<void>(std::move(builder).build_profile()), LimitError);
}

}  // namespace flamediff::test

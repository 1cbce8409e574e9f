#include "flamediff/view/category.h"

#include "support.h"

namespace flamediff::test {

TEST(Category, FollowsTheTable) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a.py:f:1", "Ours"},
      {"main.work", "Ours"},
      {"<GC>", "Garbage collector"},
      {"f (/v/lib/python3.12/site-packages/x.py:1)", "Third-party"},
      {"github.com/a/b.F", "Third-party"},
      {"<frozen runpy>:f:1", "Standard library"},
      {"java/util/HashMap.put", "Standard library"},
      {"vfs_read_[k]", "Kernel"},
      {"malloc", "Native"},
      {"f (app/io.socket.py:1)", "Ours"},
      {"f (app/my_node_modules/x.js:1)", "Ours"},
      {"G1Parser::parse", "Native"},
      {"G1CollectedHeap::collect", "Garbage collector"},
  };
  for (const auto& [frame, category] : cases)
    EXPECT_EQ(get_category(read(frame + " 1\n").frames[0], {}), category) << frame;
}

TEST(Category, TheUsersRulesComeFirst) {
  const std::vector<CategoryRule> rules{{"Maps", Pattern("HashMap", "")}};
  EXPECT_EQ(get_category(make_plain_frame("java/util/HashMap.put"), rules), "Maps");
}

}  // namespace flamediff::test

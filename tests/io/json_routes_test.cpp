#include "flamediff/io/json_routes.h"

#include <fmt/format.h>

#include "flamediff/io/json_outline.h"
#include "support.h"

namespace flamediff::test {

TEST(JsonRoutes, RoutesEveryTypeInATopLevelArray) {
  Texts values;
  JsonRoutes routes;
  JsonRoute& route = routes.add_route("[].values[]");
  route.on_integer = [&](std::int64_t value) {
    values.push_back(fmt::format("integer {}", value));
  };
  route.on_number = [&](double value) { values.push_back(fmt::format("number {}", value)); };
  route.on_boolean = [&](bool value) { values.push_back(fmt::format("{}", value)); };
  route.on_null = [&] { values.emplace_back("null"); };
  route.ignores_other_types = true;
  Input input =
      open_bytes("in", R"([{"values":[9007199254740993,0.5,"x",[1,{"values":2}],true,null]}])");
  routes.parse(input);
  EXPECT_THAT(values, ElementsAre("integer 9007199254740993", "number 0.5", "true", "null"));
}

TEST(JsonOutline, ListsTheMembersOfATruncatedDocument) {
  const JsonOutline outline(R"({"a":[{"b":"\"c\":"},{"d":{"e":1}}],"f":"g)");
  for (const char* const path : {"a", "a[].b", "a[].d.e", "f"})
    EXPECT_TRUE(outline.has_path(path)) << path;
  for (const char* const path : {"b", "a[].c", "a.b", "g"})
    EXPECT_FALSE(outline.has_path(path)) << path;
}

}  // namespace flamediff::test

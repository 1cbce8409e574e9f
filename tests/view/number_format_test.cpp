#include "flamediff/view/number_format.h"

#include <boost/json/parse.hpp>

#include "flamediff/view/short_name.h"
#include "support.h"

namespace flamediff::test {

/// The rows of the table that the viewer's formatting is tested against too.
boost::json::array read_shared_table(std::string_view name) {
  return boost::json::parse(read_data_file("number_format.json")).at(name).as_array();
}

TEST(Amount, PrintsInItsUnit) {
  for (const boost::json::value& row : read_shared_table("amounts")) {
    EXPECT_EQ(
        format_amount(row.at(1).to_number<double>(), parse_unit(row.at(0).as_string().c_str())),
        row.at(2).as_string().c_str());
  }
}

TEST(Amount, PrintsChanges) {
  for (const boost::json::value& row : read_shared_table("changes")) {
    EXPECT_EQ(format_change({row.at(0).to_number<double>(), row.at(1).to_number<double>()}),
              row.at(2).as_string().c_str());
  }
}

TEST(Amount, TellsARoundingErrorFromOneCount) {
  EXPECT_EQ((ValuePair{0.1 + 0.2, 0.3}.delta()), 0);
  EXPECT_EQ((ValuePair{1e15, 1e15 + 1}.delta()), 1);
}

TEST(ShortName, DropsTheLeastUsefulPartFirst) {
  EXPECT_THAT(list_short_names("std::map<int, a::b>::find(int)"),
              ElementsAre("std::map<int, a::b>::find(int)", "std::map<…>::find(…)",
                          "map<…>::find(…)", "find(…)"));
  EXPECT_THAT(list_short_names("java/util/HashMap.put"),
              ElementsAre("java/util/HashMap.put", "HashMap.put", "put"));
}

}  // namespace flamediff::test

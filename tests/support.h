#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "flamediff/formats/options.h"
#include "flamediff/view/comparison_view.h"

namespace flamediff::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

using Texts = std::vector<std::string>;

/// The bytes of a file in tests/data.
std::string read_data_file(std::string_view name);

/// Reads a file called `in` with this content, and applies the frame rules.
Profile read(std::string_view bytes, const ReadOptions& options = {});

ComparisonView compare_runs(const Texts& before, const Texts& after,
                            const CompareOptions& options = {},
                            const ViewOptions& view_options = {});
ComparisonView compare_pair(const std::string& before, const std::string& after,
                            const CompareOptions& options = {},
                            const ViewOptions& view_options = {});

/// As `--format folded` prints it.
std::string format_rows(const ComparisonView& diff);
std::string format_rows(std::string_view bytes, const ReadOptions& options = {});

/// The message of the Error that reading throws, or "no error".
std::string get_read_error(std::string_view bytes, const ReadOptions& options = {});

/// `+name` for each cause that grew and `-name` for each that shrank.
Texts list_cause_names(const ComparisonView& diff);

}  // namespace flamediff::test

#pragma once

#include <string_view>

// The files in templates/, embedded at build time.

namespace flamediff::templates {

extern const std::string_view kDiffSvg;
extern const std::string_view kClassicSvg;
extern const std::string_view kPageHtml;
extern const std::string_view kSuiteCss;
extern const std::string_view kDiffCss;
extern const std::string_view kClassicCss;
extern const std::string_view kDiffScript;
extern const std::string_view kClassicScript;

}  // namespace flamediff::templates

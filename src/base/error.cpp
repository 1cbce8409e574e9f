#include "flamediff/base/error.h"

#include <cerrno>
#include <system_error>

namespace flamediff {

std::string get_errno_message() { return std::generic_category().message(errno); }

}  // namespace flamediff

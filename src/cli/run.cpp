#include <algorithm>
#include <array>
#include <new>
#include <system_error>

#include "flamediff/cli/commands.h"
#include "flamediff/command/arguments.h"
#include "flamediff/compat/commands.h"
#include "flamediff/io/output_files.h"

namespace flamediff {
namespace {

struct Subcommand {
  std::string_view name;
  int (*run_command)(const std::vector<std::string>& words);
};

constexpr auto kSubcommands = std::to_array<Subcommand>({
    {"difffolded", run_difffolded},
    {"flamegraph", run_flamegraph},
    {"stackcollapse-perf", run_stackcollapse_perf},
    {"run", run_benchmarks},
});

int dispatch_subcommand(std::vector<std::string> words) {
  if (words.empty()) return run_diff(words);
  const auto* const subcommand = std::ranges::find(kSubcommands, words.front(), &Subcommand::name);
  if (subcommand == kSubcommands.end()) return run_diff(words);
  words.erase(words.begin());
  return subcommand->run_command(words);
}

}  // namespace

int run(std::vector<std::string> words) {
  install_signal_handlers();
  try {
    return dispatch_subcommand(std::move(words));
  } catch (const std::bad_alloc&) {
    write_to_stderr("flamediff: out of memory\n");
  } catch (const std::system_error& error) {
    const bool is_thread = error.code() == std::errc::resource_unavailable_try_again;
    report(is_thread ? "out of memory or processes: cannot start a thread" : error.what());
  } catch (const std::exception& error) {
    report(error.what());
  }
  return kExitError;
}

}  // namespace flamediff

#include "flamediff/io/subprocess.h"

#include <gtest/gtest.h>

#include <array>
#include <csignal>

namespace flamediff {
namespace {

TEST(Subprocess, SeparatesStdoutFromTheLog) {
  SubprocessOptions options{.arguments = {"sh", "-c", "echo $NAME $(pwd); echo error >&2; exit 3"},
                            .working_directory = "/",
                            .stdout_mode = StdoutMode::kPipe};
  options.environment["NAME"] = "a=b";
  Subprocess process(options);
  std::array<char, 64> buffer{};
  EXPECT_EQ(std::string_view(buffer.data(), process.read_stdout(buffer)), "a=b /\n");
  EXPECT_EQ(process.read_stdout(buffer), 0);
  EXPECT_EQ(describe_exit_status(process.wait_for_exit()), "exited with status 3");
  EXPECT_EQ(process.read_log(), "error\n");
  EXPECT_EQ(process.read_log(3), "or\n");
}

TEST(Subprocess, ReportsATerminatingSignal) {
  Subprocess process({.arguments = {"sh", "-c", "kill -PIPE $$"}});
  EXPECT_EQ(process.wait_for_exit().signal_number, SIGPIPE);
}

TEST(Subprocess, ThrowsForAMissingProgram) {
  EXPECT_THROW(Subprocess({.arguments = {"./missing-program"}}), ProgramNotFoundError);
}

}  // namespace
}  // namespace flamediff

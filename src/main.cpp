#include "flamediff/base/flat_array.h"
#include "flamediff/cli/commands.h"

int main(int argc, char** argv) {
  flamediff::enable_heap_huge_pages();
  return flamediff::run({argv + 1, argv + argc});
}

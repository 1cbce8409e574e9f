#include "flamediff/record/files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "flamediff/io/input.h"

namespace flamediff {

namespace fs = std::filesystem;

TemporaryDirectory::TemporaryDirectory() {
  std::string path = fs::canonical(fs::temp_directory_path()) / "flamediff-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw Error("cannot create the temporary directory {}: {}", path, get_errno_message());
  }
  path_ = path;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file_bytes(const fs::path& path) {
  return std::string(open_file(path, nullptr).peek(std::string::npos));
}

void write_file_bytes(const fs::path& path, std::string_view bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw Error("cannot write {}: {}", path.native(), get_errno_message());
  }
}

std::vector<fs::path> list_nonempty_files(const fs::path& directory) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.is_regular_file() && entry.file_size() > 0) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace flamediff

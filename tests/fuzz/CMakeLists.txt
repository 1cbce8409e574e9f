add_executable(fuzz_reader fuzz_reader.cpp)
target_link_libraries(fuzz_reader PRIVATE flamediff_library)
target_link_options(fuzz_reader PRIVATE -fsanitize=fuzzer)

# Clang 22, for the sanitizers, the fuzzers and clang-tidy, with the standard library of the
# default g++. Clang would otherwise select the distribution's older GCC installation.
set(CMAKE_CXX_COMPILER clang++-22)

execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc_path
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${libgcc_path} libgcc_path)
cmake_path(GET libgcc_path PARENT_PATH gcc_install_directory)
set(CMAKE_CXX_COMPILER_ARG1 --gcc-install-dir=${gcc_install_directory})

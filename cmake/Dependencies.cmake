# The libraries are linked statically, so that a binary built on one machine runs on a GPU node
# that has none of them. CUDA is no build dependency: its libraries are loaded at run time.

find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)

# The distributions' CMake package for Abseil names only its shared libraries.
find_library(ABSEIL_STATUS libabsl_status.a REQUIRED)
cmake_path(GET ABSEIL_STATUS PARENT_PATH abseil_folder)
file(GLOB abseil_archives ${abseil_folder}/libabsl_*.a)
list(FILTER abseil_archives EXCLUDE REGEX "flags|test|log_")

foreach(library SQLiteCpp sqlite3 elf z zstd)
  find_library(${library}_ARCHIVE lib${library}.a REQUIRED)
  list(APPEND archives ${${library}_ARCHIVE})
endforeach()
find_path(CEREAL_HEADERS cereal/cereal.hpp REQUIRED)

add_library(dependencies INTERFACE)
target_link_libraries(dependencies INTERFACE "$<LINK_GROUP:RESCAN,${abseil_archives}>"
  ${archives} nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} m)

# glibc's malloc would take a ninth of a campaign's own time.
find_library(TCMALLOC_ARCHIVE libtcmalloc_minimal.a REQUIRED)

find_path(TOML_HEADERS toml++/toml.h REQUIRED)

# libFuzzer comes with clang's runtime libraries, and links into a program of any compiler.
file(GLOB clang_runtimes /usr/lib/llvm-*/lib/clang/*/lib/linux)
list(SORT clang_runtimes COMPARE NATURAL ORDER DESCENDING)
find_library(LIBFUZZER_ARCHIVE
  NAMES libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a libclang_rt.fuzzer_no_main.a
  PATHS ${clang_runtimes} REQUIRED)

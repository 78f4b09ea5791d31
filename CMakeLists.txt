cmake_minimum_required(VERSION 3.25)
project(warpsmith VERSION 2.0.0 LANGUAGES CXX
  DESCRIPTION "A fuzzer for GPU code generation and number conversion")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(WARPSMITH_TESTS "Build the tests" OFF)
option(WARPSMITH_FUZZERS "Build the readers' libFuzzer targets, with clang and its sanitizers" OFF)
set(WARPSMITH_SANITIZE "" CACHE STRING "The sanitizers to build with, as -fsanitize takes them")
option(WARPSMITH_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Dependencies.cmake)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 and 13 report these inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(WARPSMITH_WERROR)
  add_compile_options(-Werror)
endif()

if(WARPSMITH_SANITIZE)
  add_compile_options(-fsanitize=${WARPSMITH_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPSMITH_SANITIZE})
endif()
if(WARPSMITH_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer)
endif()

include(cmake/Embed.cmake)

# All folders make one library. Each is compiled by itself, except under a sanitizer, where fewer
# and larger units save a third of the time.
add_library(warpsmith_options INTERFACE)
target_include_directories(warpsmith_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(warpsmith_options SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(warpsmith_options INTERFACE WARPSMITH_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpsmith_options INTERFACE dependencies)
add_library(warpsmith_library STATIC)
target_link_libraries(warpsmith_library PUBLIC warpsmith_options)
foreach(folder support ir ptx runtime generators routes oracles triage fuzz)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/fuzz/(cli/main\\.cc$|cli/flags/|libfuzzer/)|/fork_server/|/routes/list\\.cc$")
  if(NOT WARPSMITH_SANITIZE)
    add_library(warpsmith_${folder} OBJECT ${sources})
    target_link_libraries(warpsmith_${folder} PRIVATE warpsmith_options)
    set(sources $<TARGET_OBJECTS:warpsmith_${folder}>)
  endif()
  target_sources(warpsmith_library PRIVATE ${sources})
  embed_files(${folder})
endforeach()
# The binary carries the library that it preloads into nvdisasm, which has no sanitizer.
add_library(fork_server MODULE runtime/cubin/fork_server/fork_server.cc)
target_compile_options(fork_server PRIVATE -fno-sanitize=all)
target_link_options(fork_server PRIVATE -fno-sanitize=all -s LINKER:--as-needed)
target_link_libraries(fork_server PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(runtime/cubin/word_printer.cc PROPERTIES
  COMPILE_DEFINITIONS WARPSMITH_FORK_SERVER="${PROJECT_BINARY_DIR}/libfork_server.so"
  OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/libfork_server.so)
# The inner loops of the emulator and the sweep need the inlining.
if(NOT WARPSMITH_SANITIZE)
  foreach(folder ir ptx oracles)
    target_compile_options(warpsmith_${folder} PRIVATE -O3)
  endforeach()
  # Optimising the rest takes CI more time than it saves the tests.
  if(DEFINED ENV{WARPSMITH_QUICK_BUILD})
    foreach(folder runtime generators routes triage fuzz)
      target_compile_options(warpsmith_${folder} PRIVATE -Og)
    endforeach()
  endif()
endif()
# The sweep chooses among these at run time.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_property(SOURCE oracles/sweep/host_hash_avx2.cc APPEND PROPERTY COMPILE_OPTIONS -mavx2)
  set_property(SOURCE oracles/sweep/host_hash_avx512.cc APPEND PROPERTY COMPILE_OPTIONS -mavx512dq)
endif()

# The fuzzers' build has clang's own libFuzzer, and is only for the readers.
if(NOT WARPSMITH_FUZZERS)
  file(GLOB cli_sources CONFIGURE_DEPENDS fuzz/cli/flags/*.cc)
  add_library(warpsmith_flags OBJECT fuzz/cli/main.cc routes/list.cc ${cli_sources})
  target_link_libraries(warpsmith_flags PRIVATE warpsmith_library CLI11::CLI11)
  # Optimising CLI11 takes a minute. Without it, the linker also gives the rest of the program these
  # files' slow copies of the standard library's templates.
  if(WARPSMITH_SANITIZE OR DEFINED ENV{WARPSMITH_QUICK_BUILD})
    target_compile_options(warpsmith_flags PRIVATE -O0)
  endif()
  add_executable(warpsmith $<TARGET_OBJECTS:warpsmith_flags> fuzz/libfuzzer/guide_worker.cc)
  add_executable(warpsmith-libfuzzer fuzz/libfuzzer/kernel_fuzzer.cc routes/list.cc)
  foreach(program warpsmith warpsmith-libfuzzer)
    target_link_libraries(${program} PRIVATE warpsmith_library ${LIBFUZZER_ARCHIVE})
  endforeach()
  if(NOT WARPSMITH_SANITIZE)  # A sanitizer has a malloc of its own.
    target_link_libraries(warpsmith PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${TCMALLOC_ARCHIVE}>")
  endif()
  include(cmake/Packaging.cmake)
endif()

# Without libFuzzer these are only compiled, so that they keep up with the code.
foreach(reader ptx_reader ws_reader)
  if(WARPSMITH_FUZZERS)
    add_executable(${reader} fuzz/libfuzzer/${reader}.cc routes/list.cc)
  else()
    add_library(${reader} OBJECT fuzz/libfuzzer/${reader}.cc)
  endif()
  target_link_libraries(${reader} PRIVATE warpsmith_library)
endforeach()

if(WARPSMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/mock_driver\\.cc$")
add_executable(warpsmith_tests ${sources})
target_link_libraries(warpsmith_tests PRIVATE warpsmith_library GTest::gmock GTest::gtest_main mpfr)
# The tests start the binary, as a worker and as a user would. They find it beside themselves.
set_target_properties(warpsmith_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(warpsmith_tests warpsmith warpsmith-libfuzzer)
# Their own code need not be fast, and optimising it takes longer than running it.
target_compile_options(warpsmith_tests PRIVATE -O0)
gtest_discover_tests(warpsmith_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
target_compile_definitions(warpsmith_tests PRIVATE WARPSMITH_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# A libcuda.so.1 in a folder of its own, which only the tests that want it put on the library path.
add_library(mock_driver MODULE testing/mock_driver.cc)
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock_driver)
target_compile_options(mock_driver PRIVATE -O0 -fno-sanitize=all)
target_link_options(mock_driver PRIVATE -fno-sanitize=all)
add_dependencies(warpsmith_tests mock_driver)

# The few that scripts/test-threads runs, so that it need not compile the rest.
add_executable(warpsmith_thread_tests EXCLUDE_FROM_ALL fuzz/campaign/threads_test.cc
  runtime/device/device_pool_test.cc support/parallel_test.cc testing/fakes.cc testing/support.cc
  ../routes/list.cc)
target_link_libraries(warpsmith_thread_tests PRIVATE warpsmith_library GTest::gmock GTest::gtest_main)
set_target_properties(warpsmith_thread_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

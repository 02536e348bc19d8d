option(FOLDGRID_FUZZ "Build the libFuzzer program; tests/fuzz/run sets all that it needs" OFF)

add_executable(test_fuzz cases_test.cpp targets.cpp)
target_link_libraries(test_fuzz PRIVATE test_support foldgrid_model_io)
add_test(NAME fuzz/cases_test COMMAND test_fuzz)

if(FOLDGRID_FUZZ)
  add_executable(fuzzer fuzzer.cpp targets.cpp)
  target_link_libraries(fuzzer PRIVATE foldgrid_model_io)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

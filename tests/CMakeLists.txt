find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)
find_library(LIBLINEAR_LIBRARY linear REQUIRED)

# clang-tidy looks for its settings next to the unity sources.
configure_file(.clang-tidy .clang-tidy COPYONLY)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC foldgrid_core Boost::unit_test_framework)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/paths.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS
  "FOLDGRID_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";FOLDGRID_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# foldgrid_tests(DIRECTORY LIBRARIES...): one program per directory, and one CTest test per NAME_test.cpp,
# which holds the Boost.Test suite NAME_test.
function(foldgrid_tests directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(test_${directory} ${sources})
  target_link_libraries(test_${directory} PRIVATE test_support ${ARGN})
  target_compile_options(test_${directory} PRIVATE -O1)
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM suite)
    add_test(NAME ${directory}/${suite} COMMAND test_${directory} --run_test=${suite})
    set_tests_properties(${directory}/${suite} PROPERTIES TIMEOUT 900
                         ENVIRONMENT "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp'"
                         SKIP_REGULAR_EXPRESSION "no test cases matching filter or all test cases")
  endforeach()
endfunction()

foldgrid_tests(core foldgrid_core)
foldgrid_tests(corpus foldgrid_corpus)
foldgrid_tests(task foldgrid_task)
foldgrid_tests(feature foldgrid_feature)
foldgrid_tests(learn foldgrid_learn ${LIBLINEAR_LIBRARY})
foldgrid_tests(grid foldgrid_grid)
foldgrid_tests(store foldgrid_store HDF5::HDF5)
foldgrid_tests(analysis foldgrid_analysis)
foldgrid_tests(e2e nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
foldgrid_tests(cluster foldgrid_run)

# Loaded with LD_PRELOAD, also into programs that have no sanitizer runtime.
add_library(nfs_faults MODULE preload/nfs_faults.cpp)
target_compile_options(nfs_faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(nfs_faults PRIVATE -fno-sanitize=all)
target_link_libraries(nfs_faults PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_cluster nfs_faults)

add_subdirectory(fuzz)

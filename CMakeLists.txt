cmake_minimum_required(VERSION 4.4)
project(foldgrid VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Parallel experiment-grid runner with significance reports")

option(FOLDGRID_TESTS "Build the tests" OFF)
option(FOLDGRID_WERROR "Treat compiler warnings as errors" OFF)
option(FOLDGRID_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(FOLDGRID_MECAB "Analyse Japanese with MeCab where the library is found" ON)
option(CMAKE_UNITY_BUILD "Compile each directory as one unit: the quickest clean build" ON)

# Clang builds the fuzzer, against GCC's standard library.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
   AND NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND FOLDGRID_FUZZ))
  message(FATAL_ERROR "foldgrid requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
          "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. See docs/install.md, then "
          "configure a new build directory.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Lets Make compile the layers side by side, as Ninja does.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# A fused multiply-add rounds once where other machines round twice, and so changes predictions.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${FOLDGRID_WERROR}>:-Werror>)
if(FOLDGRID_SANITIZE)
  string(REPLACE "-O2 -DNDEBUG" "-O1 -g1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

# Each layer sees only those before it.
foldgrid_layer(core src/core PUBLIC OpenMP::OpenMP_CXX absl::flat_hash_map absl::strings
               PkgConfig::xxhash ICU::uc ICU::i18n Boost::headers)
foldgrid_layer(corpus src/corpus PUBLIC foldgrid_core pugixml::pugixml)
foldgrid_layer(task src/task PUBLIC foldgrid_corpus)
foldgrid_layer(metric src/metric PUBLIC foldgrid_task)
foldgrid_layer(feature src/feature PUBLIC foldgrid_metric)
foldgrid_layer(learn src/learn PUBLIC foldgrid_feature PkgConfig::hwy)
foldgrid_layer(grid src/grid PUBLIC foldgrid_learn PRIVATE tomlplusplus::tomlplusplus)
foldgrid_layer(model_io src/model_io PUBLIC foldgrid_grid nlohmann_json::nlohmann_json)
foldgrid_layer(store src/store PUBLIC foldgrid_model_io PRIVATE HDF5::HDF5)
foldgrid_layer(run src/run PUBLIC foldgrid_store PRIVATE MPI::MPI_CXX)
foldgrid_layer(analysis analysis PUBLIC foldgrid_store)

if(MECAB_LIBRARY AND FOLDGRID_MECAB)
  target_compile_definitions(foldgrid_corpus PUBLIC FOLDGRID_HAS_MECAB)
  target_include_directories(foldgrid_corpus SYSTEM PRIVATE ${MECAB_INCLUDE_DIR})
  target_link_libraries(foldgrid_corpus PRIVATE ${MECAB_LIBRARY})
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(foldgrid ${cli_sources})
target_link_libraries(foldgrid PRIVATE foldgrid_run foldgrid_analysis CLI11::CLI11)
# A compute node, or a plain Debian 12, has an older libstdc++ than the one that GCC 16 needs.
# libgcc stays shared, or an exception from a shared library would abort the program.
target_link_options(foldgrid PRIVATE -static-libstdc++)
# Loading the unused dependencies of Abseil, MPI and HDF5 would double the start-up time.
target_link_options(foldgrid PRIVATE LINKER:--as-needed)
target_sources(foldgrid PRIVATE $<$<BOOL:${FOLDGRID_SANITIZE}>:tests/sanitizer_options.cpp>)
set_source_files_properties(src/cli/main.cpp tests/sanitizer_options.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(cmake/version.cmake)
include(cmake/install.cmake)

if(FOLDGRID_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

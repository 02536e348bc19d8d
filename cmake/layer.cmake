# foldgrid_layer(NAME DIRECTORY LINK_ARGS...): the library foldgrid_NAME, from all sources in DIRECTORY.
#
# A file named *_simd.cpp includes itself once per Highway target, so it is compiled on its own.
# A .css or .js file becomes a string literal: #include "NAME.css.inc".
function(foldgrid_layer name directory)
  set(target foldgrid_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} ${ARGN})

  list(FILTER sources INCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

  file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${directory}/*.css ${directory}/*.js)
  foreach(asset IN LISTS assets)
    file(READ ${asset} text)
    cmake_path(GET asset FILENAME file)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/assets/${file}.inc
         CONTENT "R\"asset(@text@)asset\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/assets)
  endforeach()
endfunction()

# Settings and helpers that every target shares.

add_library(clgap_options INTERFACE)
target_include_directories(clgap_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(clgap_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
  -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough -Wformat=2 -Werror
  # Designated initialisers leave out members that have defaults.
  -Wno-missing-field-initializers
  # g++ 12 reports overlaps inside std::string's operator+ that do not exist (GCC bug 105329).
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

if(CLGAP_SANITIZE)
  add_compile_options(-fsanitize=${CLGAP_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CLGAP_SANITIZE})
endif()

# clgap_library(NAME SOURCES ... USES ...): the static library of one folder under src/.
function(clgap_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(clgap_${name} STATIC ${arg_SOURCES})
  target_link_libraries(clgap_${name} PUBLIC clgap_options ${arg_USES})
endfunction()

# clgap_hot(TARGET): for the code that every record passes through, which must keep up with a million
# commands a second. Its files are optimised together.
function(clgap_hot target)
  if(CMAKE_BUILD_TYPE STREQUAL Release AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    target_compile_options(${target} PRIVATE -O3)
    target_link_options(${target} INTERFACE -flto=auto)
  endif()
endfunction()

# clgap_embed(TARGET SYMBOL FILE...): makes the files' text, one after the other, available to TARGET
# as clgap::embedded::SYMBOL, in the header "embedded/SYMBOL.hpp".
function(clgap_embed target symbol)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(text "")
  foreach(file ${ARGN})
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${folder}/embedded/${symbol}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace clgap::embedded {
inline constexpr std::string_view @symbol@ = R"clgap_text(@text@)clgap_text";
}
]])
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

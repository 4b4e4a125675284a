# The libraries that clgap uses, as this machine has them. packaging/archive/libraries.cmake gives
# the same targets for the archive.

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)

# clgap_find(NAME HEADER [LIBRARY]): the target NAME::NAME, for a library without CMake files.
function(clgap_find name header)
  string(TOUPPER ${name} variable)
  add_library(${name}::${name} INTERFACE IMPORTED)
  find_path(${variable}_INCLUDE_DIR ${header} REQUIRED)
  target_include_directories(${name}::${name} INTERFACE ${${variable}_INCLUDE_DIR})
  if(ARGN)
    find_library(${variable}_LIBRARY ${ARGN} REQUIRED)
    target_link_libraries(${name}::${name} INTERFACE ${${variable}_LIBRARY})
  endif()
endfunction()

clgap_find(dw elfutils/libdwfl.h dw)
clgap_find(mhd microhttpd.h microhttpd)
clgap_find(protozero protozero/pbf_writer.hpp)
clgap_find(zstd zstd.h zstd)

# The targets of cmake/libraries.cmake, such that the program is linked to glibc alone. Each library
# is compiled in, or is opened at its first use by late_binding.cpp.

# The machine's /usr/include must stay out of sight, for it has the headers of a newer glibc.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(folder CL CLI nlohmann protozero)
  file(CREATE_LINK /usr/include/${folder} ${headers}/${folder} SYMBOLIC)
endforeach()
set(OpenCL_INCLUDE_DIRS ${headers})

add_library(clgap_headers INTERFACE)
target_include_directories(clgap_headers SYSTEM INTERFACE ${headers} ${CLGAP_TOOLS}/include)

add_library(clgap_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt.cpp)
target_link_libraries(clgap_fmt PUBLIC clgap_headers)

add_library(clgap_spdlog STATIC ${CMAKE_CURRENT_LIST_DIR}/spdlog.cpp)
target_compile_definitions(clgap_spdlog PUBLIC SPDLOG_COMPILED_LIB)
target_link_libraries(clgap_spdlog PUBLIC clgap_fmt Threads::Threads)

add_library(clgap_late STATIC ${CMAKE_CURRENT_LIST_DIR}/late_binding.cpp)
target_compile_definitions(clgap_late PRIVATE
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_0_APIS)
target_compile_options(clgap_late PRIVATE -Wno-deprecated-declarations -Wno-ignored-attributes)
target_link_libraries(clgap_late PRIVATE clgap_base ${CMAKE_DL_LIBS})

function(clgap_provide name)
  add_library(${name} INTERFACE IMPORTED)
  target_link_libraries(${name} INTERFACE clgap_headers ${ARGN})
endfunction()

clgap_provide(CLI11::CLI11)
clgap_provide(nlohmann_json::nlohmann_json)
clgap_provide(protozero::protozero)
clgap_provide(fmt::fmt clgap_fmt)
clgap_provide(spdlog::spdlog clgap_spdlog)
clgap_provide(zstd::zstd ${CLGAP_TOOLS}/lib/libzstd.a Threads::Threads)
clgap_provide(OpenMP::OpenMP_CXX -l:libgomp.a Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(OpenMP::OpenMP_CXX INTERFACE -fopenmp)
foreach(name OpenCL::OpenCL dw::dw mhd::mhd SQLite::SQLite3)
  clgap_provide(${name} clgap_late)
endforeach()

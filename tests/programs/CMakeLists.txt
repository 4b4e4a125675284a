# Programs for the recorder to record. Like users' programs, they get no sanitizer from the build.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")

function(add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE clgap_options Threads::Threads)
  target_include_directories(${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS}
    ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_compile_options(${name} PRIVATE -Wno-deprecated-declarations -Wno-ignored-attributes)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

set(sources scenarios.cpp commands.cpp endings.cpp held.cpp marks.cpp odd_use.cpp paced.cpp
    threads.cpp visible.cpp)
add_program(scenarios ${sources})
target_link_libraries(scenarios PRIVATE OpenCL::OpenCL)

add_program(undisturbed undisturbed.cpp)
target_link_libraries(undisturbed PRIVATE OpenCL::OpenCL)

add_program(cases cases.cpp)
target_link_libraries(cases PRIVATE OpenCL::OpenCL)
target_compile_options(cases PRIVATE -g -fno-omit-frame-pointer)
add_program(rocm_jobs rocm_jobs.cpp)
target_link_libraries(rocm_jobs PRIVATE OpenCL::OpenCL)

add_program(late_loading late_loading.cpp)
target_link_libraries(late_loading PRIVATE ${CMAKE_DL_LIBS})

add_library(counting_layer MODULE counting_layer.cpp)
target_link_libraries(counting_layer PRIVATE clgap_options)
target_compile_definitions(counting_layer PRIVATE CL_TARGET_OPENCL_VERSION=300)

add_library(suspended_clock MODULE suspended_clock.cpp)
target_link_libraries(suspended_clock PRIVATE clgap_options)

# A loader without layers, as CUDA's is, with platforms of its own. Two programs find it by
# RPATH and by RUNPATH.
add_library(own_loader SHARED own_loader.cpp)
target_link_libraries(own_loader PRIVATE clgap_options)
target_compile_definitions(own_loader PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(own_loader PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/own_loader)
foreach(tags enable disable)
  add_program(own_loader_${tags} count_platforms.cpp)
  target_link_libraries(own_loader_${tags} PRIVATE own_loader)
  target_link_options(own_loader_${tags} PRIVATE LINKER:--${tags}-new-dtags)
endforeach()

foreach(sanitizers address,undefined thread)
  string(REGEX REPLACE ",.*" "" name ${sanitizers})
  clgap_recorder_build(recorder_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name} ${sanitizers})
  clgap_booster_build(booster_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name} ${sanitizers})
  add_program(scenarios_${name} ${sources})
  target_link_libraries(scenarios_${name} PRIVATE OpenCL::OpenCL)
  target_compile_options(scenarios_${name} PRIVATE -O1 -fsanitize=${sanitizers})
  target_link_options(scenarios_${name} PRIVATE -fsanitize=${sanitizers})
  # The linter would check every file once more for each of these.
  set_target_properties(recorder_${name} booster_${name} scenarios_${name}
    PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()

# With line numbers, and on CLHPP, whose frames a call site must look past.
add_program(causes causes.cpp)
target_link_libraries(causes PRIVATE OpenCL::OpenCL)
target_compile_definitions(causes PRIVATE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_compile_options(causes PRIVATE -g)

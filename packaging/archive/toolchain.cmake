# Builds for glibc 2.28 with the conda-forge environment that scripts/package makes, in CLGAP_TOOLS.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CLGAP_TOOLS)
set(CMAKE_CXX_COMPILER ${CLGAP_TOOLS}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_CXX_FLAGS_INIT -fstack-protector-strong)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -Wl,--as-needed,-z,relro")
set(CLGAP_LIBRARIES ${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)

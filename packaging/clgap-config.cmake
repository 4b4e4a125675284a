include("${CMAKE_CURRENT_LIST_DIR}/clgap-targets.cmake")

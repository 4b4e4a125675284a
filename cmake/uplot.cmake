# Sets CLGAP_UPLOT to the npm package uplot, which HTML reports embed. Unless it is given, npm
# installs the version of web/package-lock.json into the build folder.

set(CLGAP_UPLOT "" CACHE PATH "An unpacked uplot package, for a build without a network")
if(NOT CLGAP_UPLOT)
  set(folder ${PROJECT_BINARY_DIR}/web)
  set(CLGAP_UPLOT ${folder}/node_modules/uplot)
  foreach(file package.json package-lock.json)
    configure_file(${PROJECT_SOURCE_DIR}/web/${file} ${folder}/${file} COPYONLY)
  endforeach()
  if(${folder}/package-lock.json IS_NEWER_THAN ${CLGAP_UPLOT}/package.json)
    execute_process(COMMAND npm ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
      WORKING_DIRECTORY ${folder} OUTPUT_QUIET RESULT_VARIABLE failure)
    if(failure)
      message(FATAL_ERROR "npm could not install uplot (${failure}). Install npm, or unpack the "
        "package yourself and give its folder as -DCLGAP_UPLOT=FOLDER.")
    endif()
  endif()
endif()

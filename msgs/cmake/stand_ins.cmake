# Builds a wire-compatible stand-in into this package's prefix when ROS lacks the real package.
# They are not workspace packages, because colcon would then lay them over the real ones.
include(ExternalProject)

function(stand_in_if_missing package)
  ament_index_has_resource(prefix rosidl_interfaces ${package})
  if(prefix AND NOT prefix STREQUAL CMAKE_INSTALL_PREFIX)
    return()
  endif()
  message(STATUS "This ROS has no ${package}: building a stand-in")
  set(build "${CMAKE_CURRENT_BINARY_DIR}/stand_in_${package}")
  ExternalProject_Add(stand_in_${package}
    SOURCE_DIR "${PROJECT_SOURCE_DIR}/stand_ins/${package}"
    BINARY_DIR "${build}"
    CMAKE_ARGS
      "-DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}"
      "-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}"
      "-DCMAKE_INSTALL_MESSAGE=${CMAKE_INSTALL_MESSAGE}"
      "-DPython3_EXECUTABLE=${Python3_EXECUTABLE}"
      -DBUILD_TESTING=OFF -Wno-dev
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  install(CODE "execute_process(
    COMMAND \"${CMAKE_COMMAND}\" --install \"${build}\" COMMAND_ERROR_IS_FATAL ANY)")
endfunction()

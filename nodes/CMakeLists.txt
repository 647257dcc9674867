cmake_minimum_required(VERSION 3.20)
project(lodestone NONE)
get_filename_component(source "${PROJECT_SOURCE_DIR}" REALPATH)
get_filename_component(root "${source}" DIRECTORY)
include("${root}/msgs/cmake/check_distro.cmake")

find_package(ament_cmake_core REQUIRED)

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "cargo was not found. Install Rust from https://rustup.rs and build again.")
endif()
# An older cargo, such as the one that rosdep installs, fails with no word of the cause.
file(STRINGS "${root}/Cargo.toml" needed REGEX "^rust-version")
execute_process(COMMAND "${CARGO}" --version OUTPUT_VARIABLE found)
string(REGEX MATCH "[0-9]+\\.[0-9]+" needed "${needed}")
string(REGEX MATCH "[0-9]+\\.[0-9]+" found "${found}")
if(found VERSION_LESS needed)
  message(FATAL_ERROR "Lodestone needs Rust ${needed} or later, and ${CARGO} is ${found}. See https://rustup.rs.")
endif()
file(GLOB libclang
  "$ENV{LIBCLANG_PATH}/libclang*.so*" /usr/lib/llvm-*/lib/libclang.so* /usr/lib*/libclang.so*)
if(NOT libclang)
  message(FATAL_ERROR
    "libclang was not found. Install it (apt install libclang-dev) or set LIBCLANG_PATH.")
endif()

set(CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where cargo builds")

# r2r caches its bindings by environment alone, so it would miss an edited interface.
file(GLOB_RECURSE interfaces CONFIGURE_DEPENDS "${root}/msgs/*.msg" "${root}/msgs/*.srv" "${root}/msgs/*.action")
set(fingerprint "")
foreach(interface IN LISTS interfaces)
  file(SHA256 "${interface}" hash)
  string(APPEND fingerprint "${hash}\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${interfaces})
file(CONFIGURE OUTPUT interfaces.sha256 CONTENT "${fingerprint}")
add_custom_command(OUTPUT bindings.stamp
  COMMAND "${CARGO}" clean --quiet --release --target-dir "${CARGO_TARGET_DIR}" -p r2r -p r2r_msg_gen
  COMMAND "${CMAKE_COMMAND}" -E touch "${CMAKE_CURRENT_BINARY_DIR}/bindings.stamp"
  DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/interfaces.sha256"
  WORKING_DIRECTORY "${root}" VERBATIM)

add_custom_target(programs ALL
  COMMAND "${CMAKE_COMMAND}" -E env ROS_DISTRO=${R2R_DISTRO}
    "${CARGO}" build --release --locked --workspace --target-dir "${CARGO_TARGET_DIR}"
  DEPENDS bindings.stamp
  WORKING_DIRECTORY "${root}" USES_TERMINAL VERBATIM)

install(PROGRAMS "${CARGO_TARGET_DIR}/release/lodestone" DESTINATION bin)
install(PROGRAMS "${CARGO_TARGET_DIR}/release/lodestone-nodes" DESTINATION lib/lodestone)
# Fast DDS 3, which came with Kilted, renamed one element, and refuses a whole profile that has the old name.
file(READ fastdds.xml dds_profile)
if("$ENV{ROS_DISTRO}" MATCHES "kilted|lyrical|rolling")
  string(REPLACE heartbeatPeriod heartbeat_period dds_profile "${dds_profile}")
endif()
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/fastdds.xml" "${dds_profile}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fastdds.xml)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/fastdds.xml" DESTINATION lib/lodestone)
# The Python module, beside the messages' own. Installing one file this way puts it on a colcon workspace's PYTHONPATH.
find_package(ament_cmake_python REQUIRED)
ament_python_install_module("${root}/python/lodestone/__init__.py" DESTINATION_SUFFIX lodestone SKIP_COMPILE)
install(DIRECTORY "${root}/python/lodestone" DESTINATION "${PYTHON_INSTALL_DIR}" PATTERN __pycache__ EXCLUDE PATTERN *.so EXCLUDE)
install(FILES "${CARGO_TARGET_DIR}/release/lib_core.so" DESTINATION "${PYTHON_INSTALL_DIR}/lodestone" RENAME _core.abi3.so)
# One program that acts by the name it is called with.
foreach(name dynamics emff contact formation mobility recorder up robots teleop teleop_tool arm_tool dock_tool perch_tool
    formation_tool spawn table echo play view)
  install(CODE "file(CREATE_LINK lodestone-nodes
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/lodestone/${name}\" SYMBOLIC)")
endforeach()
install(DIRECTORY "${root}/launch" "${root}/params" "${root}/models" "${root}/scenarios" "${root}/studies"
  "${root}/schema" "${root}/rviz" "${root}/examples"
  DESTINATION share/lodestone PATTERN __pycache__ EXCLUDE)

# Puts bin/ on the PATH and this prefix on AMENT_PREFIX_PATH when a colcon workspace is sourced.
ament_package()

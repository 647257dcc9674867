find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/msg/*.msg" "${PROJECT_SOURCE_DIR}/srv/*.srv")
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES geometry_msgs)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/compile_together.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/any_python.cmake")
ament_package()

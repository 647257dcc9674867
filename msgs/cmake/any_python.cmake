if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
  target_compile_options(${PROJECT_NAME}__rosidl_generator_py PRIVATE -include "${CMAKE_CURRENT_LIST_DIR}/any_python.h")
endif()

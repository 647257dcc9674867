# Each generated C++ file spends its time on the same headers, so compiling many as one is several times faster.
# Introspection is left out: there a type must come before those that use it.
foreach(kind cpp fastrtps_c fastrtps_cpp)
  set(target ${PROJECT_NAME}__rosidl_typesupport_${kind})
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endforeach()

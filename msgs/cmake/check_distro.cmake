# r2r's build script panics, minutes into the build, on a distribution it does not list.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/r2r-distros.txt" r2r_distros)
string(FIND " ${r2r_distros} " " $ENV{ROS_DISTRO} " position)
if(position EQUAL -1)
  message(FATAL_ERROR
    "Lodestone cannot be built on ROS_DISTRO='$ENV{ROS_DISTRO}': r2r builds only on "
    "${r2r_distros}. Source ROS 2 Jazzy and build again.")
endif()

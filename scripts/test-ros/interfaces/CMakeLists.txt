# Builds the interface package in the folder named by PACKAGE.
cmake_minimum_required(VERSION 3.16)
project(${PACKAGE})

set(dependencies builtin_interfaces std_msgs geometry_msgs trajectory_msgs)
foreach(dependency ament_cmake rosidl_default_generators ${dependencies})
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB definitions RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES ${dependencies})
ament_package()

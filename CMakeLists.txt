# Makes the Go build an ordinary ROS package.
cmake_minimum_required(VERSION 3.16)
project(motion_shield NONE)
find_package(ament_cmake REQUIRED)

# An older Go fails here on go.mod, with a better message than the build would give.
execute_process(COMMAND go list -m WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  RESULT_VARIABLE go_failed OUTPUT_QUIET ERROR_VARIABLE go_said)
find_path(Z3_INCLUDE_DIR z3.h PATHS /usr/include ENV CPATH)
if(go_failed OR NOT Z3_INCLUDE_DIR)
  message(FATAL_ERROR "Z3 or a recent Go is missing. Run ${PROJECT_SOURCE_DIR}/scripts/install-toolchain\n${go_said}")
endif()

set(bin "${PROJECT_BINARY_DIR}/bin")
add_custom_target(binaries ALL COMMAND "${PROJECT_SOURCE_DIR}/scripts/build-binaries" "${bin}" VERBATIM)

install(PROGRAMS "${bin}/shield" "${bin}/shield_node" "${bin}/shield_deadman" DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS "${bin}/shield" DESTINATION bin)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "*.go" EXCLUDE PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  add_test(NAME stock_policy COMMAND "${bin}/shield" verify "${PROJECT_SOURCE_DIR}/config/policies/drive.yaml")
  # With CI set, tests that need recordings from outside the repository fail instead of skipping.
  add_test(NAME go COMMAND "${CMAKE_COMMAND}" -E env --unset=CI make -C "${PROJECT_SOURCE_DIR}" test-go)
endif()

ament_package()

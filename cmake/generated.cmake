# Two sources are written from what the tree holds, so that adding a command or a table edits no list.
set(generated "${PROJECT_BINARY_DIR}/generated")

file(GLOB commands CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/cli/commands/*.cpp")
foreach(file IN LISTS commands)
  get_filename_component(name "${file}" NAME_WE)
  string(APPEND COMMAND_DECLARATIONS "std::unique_ptr<Command> ${name}_command();\n")
  string(APPEND COMMAND_CALLS "  commands.push_back(${name}_command());\n")
endforeach()
configure_file(cmake/commands.cpp.in "${generated}/commands.cpp" @ONLY)

file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/data/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
foreach(file IN LISTS tables)
  get_filename_component(name "${file}" NAME)
  file(READ "${file}" text)
  string(APPEND EMBEDDED_FILES "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
endforeach()
configure_file(cmake/embedded.cpp.in "${generated}/embedded.cpp" @ONLY)

set(CAIRN_GENERATED_SOURCES "${generated}/commands.cpp" "${generated}/embedded.cpp")

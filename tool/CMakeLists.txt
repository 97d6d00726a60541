file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.cpp)
add_executable(pragmatune ${SOURCES})
add_executable(pragmatune::pragmatune ALIAS pragmatune)
set_target_properties(pragmatune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(pragmatune PRIVATE pragmatune_pragmas)
target_compile_options(pragmatune PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_options(pragmatune PRIVATE
  LINKER:--gc-sections LINKER:--as-needed LINKER:--exclude-libs,ALL)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.cpp)
list(FILTER SOURCES EXCLUDE REGEX /tool/preload/)
add_executable(pragmatune ${SOURCES})
add_executable(pragmatune::pragmatune ALIAS pragmatune)
set_target_properties(pragmatune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(pragmatune PRIVATE pragmatune_pragmas)
precompile_headers(pragmatune ${PROJECT_SOURCE_DIR}/runtime/support/CommonHeaders.h)
embed_folder(pragmatune headerParts header/text)
embed_folder(pragmatune reportParts report/text)
target_compile_options(pragmatune PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_options(pragmatune PRIVATE LINKER:--gc-sections LINKER:--as-needed)
# A sanitizer's runtime is an archive too, and has to export its malloc.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES -fsanitize)
  target_link_options(pragmatune PRIVATE LINKER:--exclude-libs,ALL)
endif()

find_package(nlohmann_json REQUIRED)
find_package(OpenCLHeaders REQUIRED)
add_subdirectory(preload)

add_custom_command(TARGET pragmatune POST_BUILD
  COMMAND pragmatune --write-help ${CMAKE_CURRENT_BINARY_DIR} VERBATIM)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pragmatune.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES pragmatune-pragmas.7 DESTINATION ${CMAKE_INSTALL_MANDIR}/man7)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pragmatune.bash RENAME pragmatune
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# For projects that take this one through FetchContent.
include(cmake/pragmatuneFunctions.cmake)

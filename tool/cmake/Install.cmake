include(CMakePackageConfigHelpers)
set(PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/pragmatune)

install(TARGETS pragmatune_runtime EXPORT pragmatuneRuntime)
install(EXPORT pragmatuneRuntime NAMESPACE pragmatune:: DESTINATION ${PACKAGE_DIR})
install(DIRECTORY runtime/include/ TYPE INCLUDE)
if(PRAGMATUNE_BUILD_TOOL)
  # A bundle keeps its libraries there.
  set_target_properties(pragmatune PROPERTIES INSTALL_RPATH $ORIGIN/../lib/pragmatune)
  install(TARGETS pragmatune EXPORT pragmatuneTool RUNTIME COMPONENT tool)
  install(EXPORT pragmatuneTool NAMESPACE pragmatune:: DESTINATION ${PACKAGE_DIR})
  install(FILES tool/cmake/pragmatuneFunctions.cmake DESTINATION ${PACKAGE_DIR})
endif()

write_basic_package_version_file(pragmatuneConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES tool/cmake/pragmatuneConfig.cmake
              ${PROJECT_BINARY_DIR}/pragmatuneConfigVersion.cmake
        DESTINATION ${PACKAGE_DIR})
# They lie as in the repository, so the manual's links and the examples' paths hold.
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs kernels TYPE DOC PATTERN .pragmatune EXCLUDE)

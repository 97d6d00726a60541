include(CMakePackageConfigHelpers)
set(PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/pragmatune)

install(TARGETS pragmatune_runtime EXPORT pragmatuneTargets)
install(DIRECTORY runtime/include/ TYPE INCLUDE)
if(PRAGMATUNE_BUILD_TOOL)
  # A bundle keeps its libraries there.
  set_target_properties(pragmatune PROPERTIES INSTALL_RPATH $ORIGIN/../lib/pragmatune)
  install(TARGETS pragmatune EXPORT pragmatuneTargets RUNTIME COMPONENT tool)
endif()
install(EXPORT pragmatuneTargets NAMESPACE pragmatune:: DESTINATION ${PACKAGE_DIR})

write_basic_package_version_file(pragmatuneConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES tool/cmake/pragmatuneConfig.cmake
              ${PROJECT_BINARY_DIR}/pragmatuneConfigVersion.cmake
        DESTINATION ${PACKAGE_DIR})
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

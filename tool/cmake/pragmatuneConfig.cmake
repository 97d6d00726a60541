include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(SQLite3)
find_dependency(tomlplusplus)

include(${CMAKE_CURRENT_LIST_DIR}/pragmatuneTargets.cmake)

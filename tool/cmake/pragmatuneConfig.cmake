include(CMakeFindDependencyMacro)
find_dependency(Boost COMPONENTS context)
find_dependency(fmt)
find_dependency(SQLite3)
find_dependency(Threads)
find_dependency(tomlplusplus)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/pragmatuneTargets.cmake)

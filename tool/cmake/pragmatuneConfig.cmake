# The components are `tool` and `runtime`. A project that needs only the first
# does without the libraries of the second.

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/pragmatuneTool.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/pragmatuneTool.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/pragmatuneFunctions.cmake)
  set(pragmatune_tool_FOUND TRUE)
endif()

set(_pragmatune_tool_lacks "an installation with the tool")
set(_pragmatune_runtime_lacks "")
if(NOT CMAKE_CXX_COMPILER_LOADED)
  set(_pragmatune_runtime_lacks "the language CXX")
elseif(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/../../pragmatune/libsqlite3.so.0)
  # Only the wheel and its tarball bring these along.
  find_package(Boost QUIET COMPONENTS context)
  if(NOT TARGET Boost::context)
    list(APPEND _pragmatune_runtime_lacks Boost.Context)
  endif()
  foreach(_pragmatune_package fmt SQLite3 Threads tomlplusplus ZLIB)
    find_package(${_pragmatune_package} QUIET)
    if(NOT ${_pragmatune_package}_FOUND)
      list(APPEND _pragmatune_runtime_lacks ${_pragmatune_package})
    endif()
  endforeach()
endif()
if(NOT _pragmatune_runtime_lacks)
  include(${CMAKE_CURRENT_LIST_DIR}/pragmatuneRuntime.cmake)
  set(pragmatune_runtime_FOUND TRUE)
endif()

foreach(_pragmatune_part IN LISTS pragmatune_FIND_COMPONENTS)
  if(pragmatune_FIND_REQUIRED_${_pragmatune_part} AND NOT pragmatune_${_pragmatune_part}_FOUND)
    set(pragmatune_FOUND FALSE)
    set(pragmatune_NOT_FOUND_MESSAGE
      "The component '${_pragmatune_part}' needs ${_pragmatune_${_pragmatune_part}_lacks}")
  endif()
endforeach()

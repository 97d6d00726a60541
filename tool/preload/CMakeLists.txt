# The libraries that `record` loads into the user's program.
file(GLOB RECORDER_SOURCES CONFIGURE_DEPENDS recorder/*.cpp)
add_library(pragmatune-recorder MODULE ${RECORDER_SOURCES}
  ${PROJECT_SOURCE_DIR}/runtime/support/Frames.cpp)
target_include_directories(pragmatune-recorder PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pragmatune-recorder PRIVATE
  nlohmann_json::nlohmann_json OpenCL::Headers ${CMAKE_DL_LIBS})
# The program may bring an older C++ library, as Python's environments do.
target_link_options(pragmatune-recorder PRIVATE -static-libstdc++ -fno-sanitize=all)
target_compile_options(pragmatune-recorder PRIVATE -fno-sanitize=all)

file(GLOB CUDART_SOURCES CONFIGURE_DEPENDS cudart/*.cpp)
add_library(pragmatune-cudart MODULE ${CUDART_SOURCES})
target_link_libraries(pragmatune-cudart PRIVATE pragmatune_runtime pragmatune_internal)

foreach(Library pragmatune-recorder pragmatune-cudart)
  set_target_properties(${Library} PROPERTIES CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pragmatune INSTALL_RPATH $ORIGIN)
  target_link_options(${Library} PRIVATE
    LINKER:--gc-sections,--as-needed,--exclude-libs,ALL,-Bsymbolic)
  add_dependencies(pragmatune ${Library})
  install(TARGETS ${Library} DESTINATION lib/pragmatune COMPONENT tool)
endforeach()

# Completes a build with Toolchain.cmake: it installs the libraries that a
# machine may lack, and links the installed runtime with those.

# LLVM asks for the shared zstd, which is then not needed.
target_link_libraries(pragmatune PRIVATE $ENV{CONDA_PREFIX}/lib/libzstd.a)

set(CARRIED_DIR lib/pragmatune)
# Every Linux has these, though not always their development files.
set(INSTALLED_LINKS -pthread -l:libz.so.1 ${CMAKE_DL_LIBS} rt)
foreach(Soname libboost_context.so.1.84.0 libfmt.so.9 libsqlite3.so.0)
  file(REAL_PATH $ENV{CONDA_PREFIX}/lib/${Soname} Library)
  install(PROGRAMS ${Library} DESTINATION ${CARRIED_DIR} RENAME ${Soname} COMPONENT tool)
  list(PREPEND INSTALLED_LINKS $<INSTALL_PREFIX>/${CARRIED_DIR}/${Soname})
endforeach()
get_target_property(BUILD_LINKS pragmatune_runtime INTERFACE_LINK_LIBRARIES)
set_property(TARGET pragmatune_runtime PROPERTY INTERFACE_LINK_LIBRARIES
  "$<BUILD_INTERFACE:${BUILD_LINKS}>" "$<INSTALL_INTERFACE:${INSTALLED_LINKS}>")

# The licences of what is linked in or carried along.
foreach(Package clangdev llvmdev libboost cli11 eigen fmt nlohmann_json
    opencl-headers tomlplusplus xxhash zlib zstd-static)
  set(Kept ${PROJECT_BINARY_DIR}/licenses/${Package})
  if(NOT EXISTS ${Kept})
    file(GLOB Record $ENV{CONDA_PREFIX}/conda-meta/${Package}-[0-9]*.json)
    file(READ ${Record} Json)
    string(JSON Unpacked GET "${Json}" extracted_package_dir)
    file(COPY ${Unpacked}/info/licenses/ DESTINATION ${Kept})
  endif()
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/licenses TYPE DOC)

# Among Clang's headers, this one is a link into the toolchain.
install(CODE "file(REMOVE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/share/pragmatune/clang/include/omp.h\")"
  COMPONENT tool)

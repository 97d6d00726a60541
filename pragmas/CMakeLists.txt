find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/clang NO_DEFAULT_PATH)
set(LLVM_TOOLS_BINARY_DIR ${LLVM_TOOLS_BINARY_DIR} PARENT_SCOPE)

# Clang is linked statically and exports nothing: OpenCL and HIP drivers load
# their own Clang into the worker, which is this same program.
set(CLANG_ARCHIVES Tooling ToolingCore Frontend Driver Options Serialization Parse Sema
  AnalysisLifetimeSafety Analysis APINotes Edit ASTMatchers AST Rewrite Lex Basic Support)
list(TRANSFORM CLANG_ARCHIVES REPLACE "(.+)" "${LLVM_LIBRARY_DIR}/libclang\\1.a")
llvm_map_components_to_libnames(LLVM_ARCHIVES
  FrontendDriver FrontendHLSL FrontendOpenMP Option Plugins ProfileData Support
  TargetParser WindowsDriver)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS *.cpp)
add_library(pragmatune_pragmas STATIC ${SOURCES})
target_include_directories(pragmatune_pragmas SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(pragmatune_pragmas
  PUBLIC pragmatune_runtime pragmatune_internal
  PRIVATE ${CLANG_ARCHIVES} ${LLVM_ARCHIVES})
embed_folder(pragmatune_pragmas parsePreludes parse/prelude)

# Clang's own headers are installed with the tool, which then needs no Clang.
set(RESOURCE_DIR ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})
set(INSTALLED_RESOURCE_DIR ${CMAKE_INSTALL_DATADIR}/pragmatune/clang)
file(REAL_PATH ${RESOURCE_DIR}/include RESOURCE_HEADERS)
install(DIRECTORY ${RESOURCE_HEADERS}/ DESTINATION ${INSTALLED_RESOURCE_DIR}/include COMPONENT tool
  REGEX "/(arm_(sve|sme|mve|cde)|riscv|ppc_|altivec|hexagon|hvx|vecintrin|opencl-c\\.h)" EXCLUDE)
file(RELATIVE_PATH RESOURCES_FROM_TOOL
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/pragmatune/clang)
target_compile_definitions(pragmatune_pragmas PRIVATE
  PRAGMATUNE_CLANG_RESOURCE_DIR="${RESOURCE_DIR}"
  PRAGMATUNE_INSTALLED_RESOURCE_DIR="${RESOURCES_FROM_TOOL}")
precompile_headers(pragmatune_pragmas ClangHeaders.h)
# The time of a parse is spent inside Clang's own libraries.
target_compile_options(pragmatune_pragmas PRIVATE $<$<CONFIG:Release>:-O1>)

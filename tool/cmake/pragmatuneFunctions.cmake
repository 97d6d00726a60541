# The functions that docs/builds.md describes. Names that start with _ are private.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

option(PRAGMATUNE_STRICT "Fail the build where tuning results are missing or stale" OFF)
set(PRAGMATUNE_TUNE_OPTIONS "" CACHE STRING "Options of the pragmatune-tune target")

# Reads the arguments of a public function into ARG_*, and sets:
#   Base      the folder of the target, in which commands run
#   Folder    where the target's generated files go
#   Kernels, Hosts    SOURCES, relative to Base where they are below it
#   Flags     what follows the files on a command line
#   Strict, Targets   the options for STRICT and GPU
#   Step      a name for this call
macro(_pragmatune_prepare Kind)
  if(NOT ARG_SOURCES OR ARG_UNPARSED_ARGUMENTS OR ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "pragmatune_${Kind}(${Target}) needs SOURCES, and cannot use: "
      "${ARG_UNPARSED_ARGUMENTS}${ARG_KEYWORDS_MISSING_VALUES}")
  endif()
  get_target_property(Base ${Target} SOURCE_DIR)
  get_target_property(Folder ${Target} BINARY_DIR)
  string(APPEND Folder /pragmatune/${Target})
  set_property(TARGET ${Target} APPEND PROPERTY _PRAGMATUNE_CALLS ${Kind})
  get_target_property(Step ${Target} _PRAGMATUNE_CALLS)
  list(LENGTH Step Step)
  set(Step ${Target}-${Kind}-${Step})
  _pragmatune_sort_sources(${ARG_SOURCES})
  _pragmatune_write_flags()
  set(Strict "")
  if(ARG_STRICT OR PRAGMATUNE_STRICT)
    set(Strict --strict)
  endif()
  list(TRANSFORM ARG_GPU PREPEND --target= OUTPUT_VARIABLE Targets)
endmacro()

function(_pragmatune_sort_sources)
  set(Kernels "")
  set(Hosts "")
  set(Language "")
  foreach(Source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH Source NORMALIZE)
    get_property(Own SOURCE ${Source} TARGET_DIRECTORY ${Target} PROPERTY LANGUAGE)
    cmake_path(IS_PREFIX Base ${Source} Below)
    if(Below)
      cmake_path(RELATIVE_PATH Source BASE_DIRECTORY ${Base})
    endif()
    if(Own MATCHES "^(CUDA|HIP)$")
      set(Language ${Own})
    elseif(NOT Source MATCHES "\\.(cu|cuh|hip|cl)$")
      list(APPEND Hosts ${Source})
      continue()
    endif()
    list(APPEND Kernels ${Source})
  endforeach()
  if(NOT Kernels)
    message(FATAL_ERROR "None of these SOURCES is CUDA, HIP or OpenCL: ${ARGN}")
  endif()
  return(PROPAGATE Kernels Hosts Language)
endfunction()

# Only file(GENERATE) can evaluate $<COMPILE_LANGUAGE>, which flags often use.
function(_pragmatune_write_flags)
  set(Flags -- @${Folder}/${Step}.flags)
  set(Words "")
  if(Language)
    string(TOLOWER ${Language} Lower)
    list(PREPEND Flags --language ${Lower})
    set(Standard $<TARGET_PROPERTY:${Target},${Language}_STANDARD>)
    set(Words "${CMAKE_${Language}_FLAGS}\n$<$<BOOL:${Standard}>:-std=c++${Standard}>\n")
  else()
    get_property(Enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
    list(REMOVE_ITEM Enabled NONE RC)
    list(POP_FRONT Enabled Language)
  endif()
  set(Properties INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
  set(Prefixes -I -D "")
  foreach(Property Prefix IN ZIP_LISTS Properties Prefixes)
    set(Items $<TARGET_PROPERTY:${Target},${Property}>)
    string(APPEND Words "$<$<BOOL:${Items}>:'${Prefix}$<JOIN:${Items},'\n'${Prefix}>'>\n")
  endforeach()
  set(When $<COMPILE_LANGUAGE:${Language}>)
  if(CMAKE_CONFIGURATION_TYPES)
    list(GET CMAKE_CONFIGURATION_TYPES 0 First)
    set(When $<AND:${When},$<CONFIG:${First}>>)
  endif()
  file(GENERATE OUTPUT ${Folder}/${Step}.flags CONTENT "${Words}" CONDITION ${When} TARGET ${Target})
  return(PROPAGATE Flags)
endfunction()

# Runs the tool with ARGN before the target is built, and adds to pragmatune-tune.
function(_pragmatune_add_step Outputs)
  # A depfile cannot name results that do not exist yet.
  set(Results "")
  foreach(Kernel IN LISTS Kernels)
    cmake_path(ABSOLUTE_PATH Kernel BASE_DIRECTORY ${Base})
    file(GLOB Found CONFIGURE_DEPENDS ${Kernel}.tuned.toml)
    list(APPEND Results ${Found})
  endforeach()
  set(Stamp ${Folder}/${Step}.d)
  add_custom_command(OUTPUT ${Stamp} BYPRODUCTS ${Outputs} DEPFILE ${Stamp}
    COMMAND pragmatune::pragmatune ${ARGN} ${Targets} ${Strict} --depfile ${Stamp} ${Flags}
    DEPENDS pragmatune::pragmatune ${Folder}/${Step}.flags ${Results}
    WORKING_DIRECTORY ${Base} COMMENT "Applying tuned values to ${Target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(pragmatune-${Step} DEPENDS ${Stamp})
  add_dependencies(${Target} pragmatune-${Step})
  target_compile_options(${Target} PRIVATE
    $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--diag-suppress=161,20199>
    $<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<NOT:$<PLATFORM_ID:Windows>>>:-Xcompiler=-Wno-unknown-pragmas>
    $<$<OR:$<COMPILE_LANG_AND_ID:C,GNU,Clang>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>,$<COMPILE_LANG_AND_ID:CUDA,Clang>,$<COMPILE_LANGUAGE:HIP>>:-Wno-unknown-pragmas>)

  separate_arguments(Options UNIX_COMMAND "${PRAGMATUNE_TUNE_OPTIONS}")
  add_custom_target(pragmatune-tune-${Step}
    COMMAND pragmatune::pragmatune tune ${Kernels} --store ${CMAKE_BINARY_DIR}/.pragmatune/results.db
            ${Options} ${Flags}
    WORKING_DIRECTORY ${Base} USES_TERMINAL VERBATIM)
  if(NOT TARGET pragmatune-tune)
    add_custom_target(pragmatune-tune)
  endif()
  # One after another, since they share the device.
  get_property(Last GLOBAL PROPERTY _PRAGMATUNE_LAST_TUNE)
  if(Last)
    add_dependencies(pragmatune-tune-${Step} ${Last})
  endif()
  set_property(GLOBAL PROPERTY _PRAGMATUNE_LAST_TUNE pragmatune-tune-${Step})
  add_dependencies(pragmatune-tune pragmatune-tune-${Step})
endfunction()

# Puts Copy in the place of Source, with its properties.
function(_pragmatune_replace_source Source Copy)
  cmake_path(ABSOLUTE_PATH Source BASE_DIRECTORY ${Base})
  get_property(Listed TARGET ${Target} PROPERTY SOURCES)
  foreach(Item IN LISTS Listed)
    cmake_path(ABSOLUTE_PATH Item BASE_DIRECTORY ${Base} NORMALIZE OUTPUT_VARIABLE Path)
    if(Path STREQUAL Source)
      list(REMOVE_ITEM Listed ${Item})
    endif()
  endforeach()
  set_property(TARGET ${Target} PROPERTY SOURCES ${Listed} ${Copy})
  foreach(Property LANGUAGE COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES
                   HEADER_FILE_ONLY)
    get_property(Value SOURCE ${Source} TARGET_DIRECTORY ${Target} PROPERTY ${Property})
    if(Value)
      set_property(SOURCE ${Copy} TARGET_DIRECTORY ${Target} PROPERTY ${Property} ${Value})
    endif()
  endforeach()
endfunction()

function(pragmatune_rewrite Target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG STRICT GPU SOURCES)
  _pragmatune_prepare(rewrite)
  get_target_property(Earlier ${Target} PRAGMATUNE_REWRITE_DIR)
  if(Earlier)
    message(FATAL_ERROR "Name all SOURCES of ${Target} in one call of pragmatune_rewrite")
  endif()
  set_property(TARGET ${Target} PROPERTY PRAGMATUNE_REWRITE_DIR ${Folder}/rewritten)
  set(Copies "")
  foreach(Source IN LISTS Kernels Hosts)
    cmake_path(SET Copy NORMALIZE ${Folder}/rewritten/${Source})
    _pragmatune_replace_source(${Source} ${Copy})
    list(APPEND Copies ${Copy})
  endforeach()
  list(TRANSFORM Hosts PREPEND --host=)
  set(Compiled "$<FILTER:$<TARGET_PROPERTY:${Target},SOURCES>,INCLUDE,\\.(c|cc|cpp|cxx|cu|hip)$>")
  _pragmatune_add_step("${Copies}" stage ${Kernels} ${Hosts} -o ${Folder}/rewritten
    "$<$<BOOL:${Compiled}>:--unstaged>" "${Compiled}")
endfunction()

function(pragmatune_header Target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG STRICT OUTPUT "GPU;SOURCES")
  _pragmatune_prepare(header)
  if(NOT ARG_OUTPUT)
    message(FATAL_ERROR "pragmatune_header(${Target}) needs OUTPUT")
  endif()
  set(Include ${Folder}/include)
  if(IS_ABSOLUTE ${ARG_OUTPUT})
    cmake_path(GET ARG_OUTPUT PARENT_PATH Include)
  endif()
  cmake_path(ABSOLUTE_PATH ARG_OUTPUT BASE_DIRECTORY ${Include})
  target_include_directories(${Target} PUBLIC $<BUILD_INTERFACE:${Include}>)
  _pragmatune_add_step(${ARG_OUTPUT} header ${Kernels} -o ${ARG_OUTPUT})
endfunction()

function(pragmatune_add_tests Target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG BAKED GPU SOURCES)
  _pragmatune_prepare(add_tests)
  string(REPLACE -add_tests "" Name pragmatune-${Step})
  add_test(NAME ${Name}-lint WORKING_DIRECTORY ${Base}
    COMMAND pragmatune::pragmatune lint ${Kernels} --werror ${Targets} ${Flags})
  if(ARG_BAKED)
    add_test(NAME ${Name}-baked WORKING_DIRECTORY ${Base}
      COMMAND pragmatune::pragmatune rewrite ${Kernels} --check ${Targets} ${Flags})
  endif()
endfunction()

cmake_policy(POP)

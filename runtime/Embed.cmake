# embed_folder(TARGET FUNCTION FOLDER) compiles every file below FOLDER into
# TARGET, so that a program needs nothing beside it. It defines
#
#   std::span<const EmbeddedFile> pragmatune::FUNCTION();
#
# with the files in order of name. See runtime/support/Embedded.h.
function(embed_folder Target Function Folder)
  cmake_path(ABSOLUTE_PATH Folder)
  file(GLOB_RECURSE Names CONFIGURE_DEPENDS RELATIVE ${Folder} ${Folder}/*)
  set(Rows "")
  foreach(Name IN LISTS Names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${Folder}/${Name})
    file(READ ${Folder}/${Name} Hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" Escaped "${Hex}")
    string(APPEND Rows "      {\"${Name}\", \"${Escaped}\"sv},\n")
  endforeach()

  set(Output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${Function}.cc)
  file(CONFIGURE OUTPUT ${Output} @ONLY CONTENT [[
#include "runtime/support/Embedded.h"

namespace pragmatune {

std::span<const EmbeddedFile> @Function@() {
  using std::operator""sv;
  static constexpr EmbeddedFile Files[] = {
@Rows@  };
  return Files;
}

} // namespace pragmatune
]])
  target_sources(${Target} PRIVATE ${Output})
endfunction()

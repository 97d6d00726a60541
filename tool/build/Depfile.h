// A depfile is read by make, by Ninja and by CMake, whose syntaxes differ. This
// writes the part that all three share, and refuses a name that lies outside
// it.

#ifndef PRAGMATUNE_TOOL_BUILD_DEPFILE_H
#define PRAGMATUNE_TOOL_BUILD_DEPFILE_H

#include <set>
#include <string>
#include <string_view>

namespace pragmatune {

/// Returns a rule that makes Depfile depend on Inputs, which are absolute.
/// Throws Error for a name that a build would misread.
std::string depfileText(const std::string &Depfile,
                        const std::set<std::string> &Inputs);

/// Returns whether Bytes are an earlier text of this depfile.
bool isDepfileText(const std::string &Depfile, std::string_view Bytes);

} // namespace pragmatune

#endif

// The macros that the user's own compiler predefines. The parse is Clang's, but
// the user's files must take the `#if` branches that they take in their build.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_BUILDMACROS_H
#define PRAGMATUNE_PRAGMAS_PARSE_BUILDMACROS_H

#include "pragmas/parse/ParseJob.h"

#include <llvm/ADT/StringRef.h>

namespace pragmatune {

/// These return whether the meaning of Name follows the device or the compiler,
/// the toolkit that is installed, or either.
bool isDeviceName(llvm::StringRef Name);
bool isToolkitName(llvm::StringRef Name);
inline bool isTargetName(llvm::StringRef Name) {
  return isDeviceName(Name) || isToolkitName(Name);
}

/// Returns whether a compiler defines the macro for device code alone.
bool isAbsentOnHost(llvm::StringRef Name);

/// Returns whether the compiler of a variant may define the macro otherwise
/// than the user's build of Job does.
bool differsInVariants(const ParseJob &Job, llvm::StringRef Name);

/// Returns the GPU that a CUDA or HIP job is parsed for, as in "sm_90a".
std::string architectureOf(const ParseJob &Job);
inline bool isForAmd(const ParseJob &Job) {
  return architectureOf(Job).starts_with("gfx");
}
unsigned warpSizeOf(const ParseJob &Job);

/// Returns whether the user's build lacks this macro that Clang predefines.
bool isAbsentInBuild(const ParseJob &Job, llvm::StringRef Name);

/// Returns the macros that the user's build has and Clang may lack, with their
/// values.
std::map<std::string, int> buildMacros(const ParseJob &Job);

/// Returns whether the user's build would find a header that we stand in for.
bool buildFinds(const ParseJob &Job, llvm::StringRef Header);

} // namespace pragmatune

#endif

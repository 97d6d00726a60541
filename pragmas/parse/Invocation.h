// Sets Clang up for a job: its command line, and the files that it sees.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_INVOCATION_H
#define PRAGMATUNE_PRAGMAS_PARSE_INVOCATION_H

#include "pragmas/parse/ParseJob.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace pragmatune {

/// The folder, on no disk, of the preludes and of the stand-ins for libraries.
constexpr llvm::StringLiteral BuiltInFolder = "/<pragmatune>/";

/// The real file system and BuiltInFolder. InCondition tells whether an `#if`
/// is being read, where a stand-in exists only if the real header does. Job
/// must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileSystem(const ParseJob &Job, std::function<bool()> InCondition);

/// The text of a file in pragmas/parse/prelude.
llvm::StringRef prelude(llvm::StringRef Name);

/// The path by which a job includes the types that the toolkits declare.
inline std::string toolkitTypes() {
  return BuiltInFolder.str() + "prelude/Types.h";
}

/// Throws Error where Clang refuses the flags.
std::shared_ptr<clang::CompilerInvocation> makeInvocation(const ParseJob &Job);

} // namespace pragmatune

#endif

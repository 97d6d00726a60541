// The toolkits and libraries whose headers we never parse. They may not be
// installed, they take seconds to read, and only a vendor's compiler needs
// them. The prelude declares the part of them that a kernel's signature uses.

#ifndef PRAGMATUNE_PRAGMAS_PARSE_LIBRARIES_H
#define PRAGMATUNE_PRAGMAS_PARSE_LIBRARIES_H

#include <llvm/ADT/StringRef.h>

namespace pragmatune {

/// A list has words separated by spaces, where `*` stands for any text.
bool isListed(llvm::StringRef Name, llvm::StringRef List);

struct Library {
  /// Three lists: its headers, the names that show that code uses it, and the
  /// further ones that show it after a `using namespace`.
  llvm::StringRef Headers, Names, Unqualified;
  /// The prelude has its types, so errors in code that uses it are real.
  bool InPrelude = false;
  /// A file of the prelude with some of its declarations, or else empty.
  llvm::StringRef Prelude;
};

/// The library of a header that is named as in `#include`, or else null.
const Library *libraryOf(llvm::StringRef Header);

} // namespace pragmatune

#endif

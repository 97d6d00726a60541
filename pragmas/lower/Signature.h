// The arguments of a kernel as its declaration gives them. All of it throws
// SourceError.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_SIGNATURE_H
#define PRAGMATUNE_PRAGMAS_LOWER_SIGNATURE_H

#include "pragmas/lower/Kernels.h"
#include "pragmas/lower/Layout.h"
#include "pragmas/lower/Reach.h"

namespace pragmatune {

/// A parameter or a symbol.
struct Slot {
  /// Has the name, the way of passing, the types and a default role.
  Argument Lowered;
  /// These two are of the default configuration.
  const clang::VarDecl *Node = nullptr;
  Member Shape;
  /// As it is declared. For a buffer inside Node, the type of that pointer.
  clang::QualType Type;
};

class Signature {
public:
  Signature(const KernelUse &Use, const clang::FunctionDecl &Default)
      : Use(Use), Default(Default) {}

  /// With a Path, as in ".data", these give the buffer that it points to.
  Slot parameter(unsigned Index, const Token &Path = {});
  Slot symbol(const Declaration &Variable, const Token &Path = {});

private:
  using Finder = llvm::function_ref<const clang::VarDecl *(Snapshot &)>;

  Slot slot(const clang::VarDecl &Node, const std::string &Name,
            const Reach &Reached, Finder Find, const Token &Path);
  Reach reachOf(clang::SourceRange Range, const std::string &Except) const;

  const KernelUse &Use;
  const clang::FunctionDecl &Default;
  /// The last few, since arguments often follow the same tunables.
  std::deque<std::pair<Config, std::unique_ptr<Snapshot>>> Variants;
};

/// Follows Path from a parameter or a symbol. Throws Error.
InnerMember memberOf(const clang::VarDecl &Node, llvm::StringRef Path);

/// A `__constant__` or `__device__` variable that the host can write.
bool isSymbol(const clang::NamedDecl &D);

/// The number of elements in an array of any rank, or 1 for no array.
Expr elementCount(const Scope &S, const clang::VarDecl &Variable);

/// The bytes of the shared arrays that the kernel itself declares and uses.
std::optional<Expr> staticShared(const KernelUse &Use);

} // namespace pragmatune

#endif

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
};

class Signature {
public:
  Signature(const KernelUse &Use, const clang::FunctionDecl &Default)
      : Use(Use), Default(Default) {}

  Slot parameter(unsigned Index);
  Slot symbol(const Declaration &Variable);

private:
  using Finder = llvm::function_ref<const clang::VarDecl *(Snapshot &)>;

  Slot slot(const clang::VarDecl &Node, const std::string &Name,
            const Reach &Reached, Finder Find);
  Reach reachOf(clang::SourceRange Range, const std::string &Except) const;

  const KernelUse &Use;
  const clang::FunctionDecl &Default;
  /// The last few, since arguments often follow the same tunables.
  std::deque<std::pair<Config, std::unique_ptr<Snapshot>>> Variants;
};

/// A `__constant__` or `__device__` variable that the host can write.
bool isSymbol(const clang::NamedDecl &D);

/// The number of elements in an array of any rank, or 1 for no array.
Expr elementCount(const Scope &S, const clang::VarDecl &Variable);

/// The bytes of the shared arrays that the kernel itself declares and uses.
std::optional<Expr> staticShared(const KernelUse &Use);

} // namespace pragmatune

#endif

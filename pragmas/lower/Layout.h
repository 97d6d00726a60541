// Types as a device lays them out. All of it throws Error for a type that
// cannot be filled and compared.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_LAYOUT_H
#define PRAGMATUNE_PRAGMAS_LOWER_LAYOUT_H

#include <clang/AST/ASTContext.h>
#include <pragmatune/Plan.h>

namespace pragmatune {

/// A type as an initialiser sees it. Its leaves are the lanes, in order.
struct Member {
  /// Empty for an array's element.
  std::string Name;
  std::vector<Member> Parts;
  std::size_t Lanes = 1;
};

struct Layout {
  ElementType Type;
  Member Shape;
};

/// How a texture, surface, image or sampler is passed. It has no layout.
std::optional<Passing> handleOf(clang::QualType Type);

Layout layoutOf(clang::QualType Type, const clang::ASTContext &Context);

} // namespace pragmatune

#endif

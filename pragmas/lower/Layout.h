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
  /// A pointer has none: it is padding to whatever fills and compares.
  std::size_t Lanes = 1;
  /// From the whole, as in ".planes[0].data".
  std::string Path;
  clang::QualType Type;
  std::size_t Offset = 0;
  /// Of its default member initialiser, if it has one.
  clang::SourceRange Default;

  bool isPointer() const { return !Type.isNull() && Type->isPointerType(); }
  /// Calls Visit for this and for all inside it, with the first of its lanes.
  void forEach(llvm::function_ref<void(const Member &, std::size_t)> Visit,
               std::size_t FirstLane = 0) const;
};

struct Layout {
  ElementType Type;
  Member Shape;
};

/// How a texture, surface, image or sampler is passed. It has no layout.
std::optional<Passing> handleOf(clang::QualType Type);

bool haveOneLayout(const ElementType &A, const ElementType &B);

/// A member of an argument, which may be reached through pointers.
struct InnerMember {
  Member Found;
  /// How much of the path leads to the last pointer, which is to what has it.
  std::size_t ParentLength = 0;
  std::size_t Offset = 0;
};

/// Follows Path from a value of the type Root, or with IsArray, from an array
/// of those, whose first element needs no index.
InnerMember findMember(clang::QualType Root, bool IsArray, llvm::StringRef Path,
                       const clang::ASTContext &Context);

Layout layoutOf(clang::QualType Type, const clang::ASTContext &Context);

} // namespace pragmatune

#endif

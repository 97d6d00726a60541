// Whether a kernel stores results through a pointer that is not const. Much
// code leaves const off its inputs, so the type alone does not tell.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_STORES_H
#define PRAGMATUNE_PRAGMAS_LOWER_STORES_H

namespace clang {
class FunctionDecl;
} // namespace clang

namespace pragmatune {

/// Returns Argument::GetsResults for a parameter of Kernel. It follows casts,
/// arithmetic, local pointers and calls, and is false where it sees no store.
/// It is false for a lock or a ticket counter too, which a kernel may put back
/// as it was.
bool storesResults(const clang::FunctionDecl &Kernel, unsigned Parameter);

} // namespace pragmatune

#endif

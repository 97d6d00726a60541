// Writes recorded arguments as items of `args`, by the types of the kernel.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_RECORDEDVALUES_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_RECORDEDVALUES_H

#include "pragmas/annotate/Sizes.h"

namespace pragmatune {

/// All of it throws Error for what a description cannot say.
class RecordedValues {
public:
  RecordedValues(const RecordedLaunch &Seen, const clang::ASTContext &Context)
      : Seen(Seen), Context(Context) {}

  std::int64_t sizeOf(clang::QualType Type) const;
  std::int64_t integer(clang::QualType Type, std::string_view Bytes) const;
  /// Returns the elements from Address to the end of its allocation.
  std::int64_t length(clang::QualType Pointee, std::uint64_t Address) const;

  /// Returns a number, or an initializer for a struct.
  std::string value(clang::QualType Type, std::string_view Bytes) const;
  /// Adds the item for a pointer, and those for pointers in what it points to.
  /// An empty Count is worked out.
  void addBuffer(const std::string &Name, clang::QualType Pointee,
                 std::uint64_t Address, const std::string &Count,
                 const Sizes &Known);
  /// Adds an item for each pointer among a struct's members.
  void addMembers(const std::string &Name, clang::QualType Type,
                  std::string_view Bytes, const Sizes &Known);

  std::vector<std::string> Items;

private:
  const RecordedLaunch &Seen;
  const clang::ASTContext &Context;
  /// The first name of each pointer.
  std::map<std::uint64_t, std::string> Names;
};

} // namespace pragmatune

#endif

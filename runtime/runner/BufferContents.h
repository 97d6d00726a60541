// What a buffer holds before a launch. Large contents are not kept in a
// worker's own memory: they repeat a short piece, or lie in a file that all
// workers share.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_BUFFERCONTENTS_H
#define PRAGMATUNE_RUNTIME_RUNNER_BUFFERCONTENTS_H

#include "runtime/backend/Backend.h"
#include "runtime/measure/Elements.h"
#include "runtime/support/Files.h"

namespace pragmatune {

class BufferContents {
public:
  explicit BufferContents(Bytes Whole)
      : Size(Whole.size()), Piece(std::move(Whole)) {}
  /// Piece, over and over.
  BufferContents(Bytes Piece, std::size_t Size)
      : Size(Size), Piece(std::move(Piece)) {}
  /// Offset is a multiple of the size of a page.
  BufferContents(std::shared_ptr<const Descriptor> File, std::size_t Offset,
                 std::size_t Size)
      : Size(Size), File(std::move(File)), Offset(Offset) {}

  std::size_t size() const { return Size; }
  bool repeats() const { return !File && Piece.size() < Size; }

  /// Shows all the bytes at once.
  void inspect(const ByteReader &Look) const;
  /// Shows all the bytes, in order, in pieces that take little memory.
  void forEachPiece(const ByteReader &Look) const;
  Bytes copy() const;
  bool equals(std::span<const std::byte> Other) const;

private:
  void map(std::size_t Start, std::size_t Length, const ByteReader &Look) const;

  std::size_t Size;
  Bytes Piece;
  std::shared_ptr<const Descriptor> File;
  std::size_t Offset = 0;
};

} // namespace pragmatune

#endif

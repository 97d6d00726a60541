#include "runtime/runner/BufferContents.h"

#include <cerrno>
#include <cstring>
#include <sys/mman.h>

namespace pragmatune {

void BufferContents::map(std::size_t Start, std::size_t Length,
                         const ByteReader &Look) const {
  void *Address = mmap(nullptr, Length, PROT_READ, MAP_SHARED, File->get(),
                       static_cast<off_t>(Offset + Start));
  if (Address == MAP_FAILED)
    fail("cannot read the inputs: {}", std::strerror(errno));
  const std::shared_ptr<void> Mapped(
      Address, [Length](void *Pages) { munmap(Pages, Length); });
  Look({static_cast<const std::byte *>(Address), Length});
}

void BufferContents::inspect(const ByteReader &Look) const {
  if (File)
    map(0, Size, Look);
  else if (repeats())
    Look(copy());
  else
    Look(Piece);
}

void BufferContents::forEachPiece(const ByteReader &Look) const {
  constexpr std::size_t MappedBytes = 8 << 20;
  const std::size_t Step = File ? MappedBytes : Piece.size();
  for (std::size_t Done = 0; Done < Size; Done += Step)
    if (const std::size_t Length = std::min(Step, Size - Done); File)
      map(Done, Length, Look);
    else
      Look(std::span(Piece).first(Length));
}

bool BufferContents::equals(std::span<const std::byte> Other) const {
  bool IsEqual = Other.size() == Size;
  forEachPiece([&](std::span<const std::byte> Next) {
    IsEqual =
        IsEqual && std::memcmp(Next.data(), Other.data(), Next.size()) == 0;
    if (IsEqual)
      Other = Other.subspan(Next.size());
  });
  return IsEqual;
}

Bytes BufferContents::copy() const {
  Bytes Whole = reservedBytes(Size);
  forEachPiece([&](std::span<const std::byte> Next) {
    Whole.insert(Whole.end(), Next.begin(), Next.end());
  });
  return Whole;
}

} // namespace pragmatune

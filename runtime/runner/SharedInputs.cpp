#include "runtime/runner/SharedInputs.h"

#include "runtime/measure/Fill.h"
#include "runtime/runner/Serialization.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace pragmatune {
namespace {

/// Less than this is made again faster than it is looked up.
constexpr std::size_t LeastSharedBytes = 1 << 20;
/// A multiple of the page size on every machine.
constexpr std::size_t Alignment = 64 << 10;

/// Starts each record of the file, whose contents follow at the next multiple
/// of Alignment. It is written last, so a killed worker leaves no half record.
struct RecordHeader {
  std::array<char, 32> Key{};
  std::size_t Size = 0;
};

/// Vectors of the default's scalars have the default's bytes.
std::string keyOf(std::span<const ArgumentShape> Users) {
  nlohmann::json Facts;
  for (const ArgumentShape &A : Users)
    Facts.push_back({*A.Spec, *A.BaseType, A.BaseCount, A.FillNames, A.bytes(),
                     sameLayout(*A.Type, *A.BaseType) ? *A.BaseType : *A.Type});
  return digest(pack(Facts));
}

bool writeAt(const Descriptor &File, std::size_t Offset,
             std::span<const std::byte> Data) {
  while (!Data.empty()) {
    const ssize_t Done = pwrite(File.get(), Data.data(), Data.size(),
                                static_cast<off_t>(Offset));
    if (Done <= 0)
      return false;
    Offset += Done;
    Data = Data.subspan(Done);
  }
  return true;
}

bool append(const Descriptor &File, std::size_t End, const std::string &Key,
            const Bytes &Data) {
  const std::size_t Room = physicalMemory() / 4;
  RecordHeader Header{.Size = Data.size()};
  Key.copy(Header.Key.data(), Header.Key.size());
  return End + Data.size() <= Room &&
         ftruncate(File.get(), static_cast<off_t>(End)) == 0 &&
         writeAt(File, End + Alignment, Data) &&
         writeAt(File, End, std::as_bytes(std::span(&Header, 1)));
}

BufferContents poison(const ArgumentShape &Whole) {
  // It stays in the processor's cache while it is written over and over.
  constexpr std::size_t PieceBytes = 512 << 10;
  ArgumentShape Piece = Whole;
  Piece.Count = std::min(Whole.Count, PieceBytes / Whole.Type->Size + 1);
  return {poisoned(Piece), Whole.bytes()};
}

} // namespace

BufferContents findOrMakeContents(const std::string &Path,
                                  std::span<const ArgumentShape> Users) {
  if (Users.size() == 1 && Users[0].bytes() >= LeastSharedBytes &&
      startsPoisoned(*Users[0].Spec))
    return poison(Users[0]);
  if (Path.empty() || Users[0].bytes() < LeastSharedBytes)
    return BufferContents(joinedContents(Users));

  const auto File =
      std::make_shared<Descriptor>(open(Path.c_str(), O_RDWR | O_CLOEXEC));
  // A worker that needs the same contents waits for them.
  if (flock(File->get(), LOCK_EX) != 0)
    return BufferContents(joinedContents(Users));
  const std::shared_ptr<void> Lock(
      nullptr, [&](void *) { flock(File->get(), LOCK_UN); });

  const std::string Key = keyOf(Users);
  std::size_t End = 0;
  for (RecordHeader Header; pread(File->get(), &Header, sizeof Header,
                                  static_cast<off_t>(End)) == sizeof Header &&
                            Header.Size > 0;
       End += ((Header.Size - 1) / Alignment + 2) * Alignment)
    if (std::ranges::equal(Header.Key, Key))
      return {File, End + Alignment, Header.Size};
  Bytes Data = joinedContents(Users);
  if (append(*File, End, Key, Data))
    return {File, End + Alignment, Data.size()};
  return BufferContents(std::move(Data));
}

} // namespace pragmatune

#include "runtime/runner/AnswerFile.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <utility>

namespace pragmatune {

void AnswerWriter::add(const std::vector<Bytes> &Parts) {
  const auto WriteSize = [&](std::size_t Size) {
    File.write(reinterpret_cast<const char *>(&Size), sizeof Size);
  };
  WriteSize(Parts.size());
  for (const Bytes &Part : Parts) {
    WriteSize(Part.size());
    File.write(reinterpret_cast<const char *>(Part.data()), Part.size());
  }
  if (!File.flush())
    fail("cannot keep the right answer in memory: {}", std::strerror(errno));
}

AnswerReader::AnswerReader(const std::string &Path) {
  const Descriptor File(open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::size_t Size = std::filesystem::file_size(Path);
  void *Start = mmap(nullptr, Size, PROT_READ, MAP_SHARED, File.get(), 0);
  if (Start == MAP_FAILED)
    fail("cannot read the right answer: {}", std::strerror(errno));
  Mapping.reset(Start, [Size](void *Mapped) { munmap(Mapped, Size); });

  std::span Rest(static_cast<const std::byte *>(Start), Size);
  const auto Take = [&](std::size_t Length) {
    if (Length > Rest.size())
      fail("cannot read the right answer: it is cut short");
    return std::exchange(Rest, Rest.subspan(Length)).first(Length);
  };
  const auto TakeSize = [&] {
    std::size_t Length = 0;
    std::memcpy(&Length, Take(sizeof Length).data(), sizeof Length);
    return Length;
  };
  while (!Rest.empty())
    for (std::span<const std::byte> &Part : Answers.emplace_back(TakeSize()))
      Part = Take(TakeSize());
}

const AnswerParts &AnswerReader::partsOf(std::size_t Workload) const {
  if (Workload >= Answers.size())
    fail("cannot read the right answer: it is cut short");
  return Answers[Workload];
}

} // namespace pragmatune

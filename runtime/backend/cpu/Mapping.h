#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_MAPPING_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_MAPPING_H

#include <cstddef>

namespace pragmatune {

/// Pages of zeros, which take up memory only once they are touched.
class Mapping {
public:
  /// Throws Error where there are none.
  explicit Mapping(std::size_t Size);
  Mapping(const Mapping &) = delete;
  Mapping &operator=(const Mapping &) = delete;
  ~Mapping();

  std::byte *data() const { return Start; }
  std::size_t size() const { return Size; }
  /// Makes any access to these whole pages a crash.
  void forbid(std::size_t Offset, std::size_t Bytes);

  /// A multiple of the page size on every machine.
  static constexpr std::size_t Page = 64 * 1024;

private:
  std::byte *Start;
  std::size_t Size;
};

} // namespace pragmatune

#endif

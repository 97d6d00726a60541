// A compiled variant, loaded into this process.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_MODULE_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_MODULE_H

#include "runtime/backend/cpu/prelude/Abi.h"
#include "runtime/support/Files.h"
#include "runtime/support/Symbols.h"

#include <cstdint>
#include <memory>
#include <span>

namespace pragmatune {

/// Bytes that a kernel may use.
struct CpuRegion {
  std::byte *Start = nullptr;
  std::size_t Size = 0;
  /// As in "shared variable 'tile'". Empty for what the user did not declare.
  std::string Name;
};

class CpuModule {
public:
  /// Throws VariantFailure where the image does not load.
  explicit CpuModule(std::string Image);

  const std::string &image() const { return Image; }
  const CpuExports &exports() const { return *Exports; }
  std::size_t staticSharedBytes() const;
  std::byte *base() const { return Base; }
  /// Returns whether the kernel may call `malloc` or `new`.
  bool usesHeap() const { return UsesHeap; }

  /// The `__shared__` variables of the core that has these Variables.
  std::vector<CpuRegion> staticShared(const CpuVariables &Variables) const;
  /// Global variables and constants.
  const std::vector<CpuRegion> &globals() const { return Globals; }

  /// The innermost line of the user's, as in "gemm.cu:12", in a call stack.
  /// Empty where `addr2line` cannot tell.
  std::string locate(std::span<void *const> ReturnAddresses) const;

private:
  struct SharedVariable {
    std::size_t Offset, Size;
    std::string Name;
  };

  void readSections();
  void addSymbol(std::string_view Name, unsigned Type, std::size_t Value,
                 std::size_t Size);

  std::string Image;
  Descriptor File;
  std::string Path;
  /// SharedLibrary would stay mapped, and a run loads thousands of variants.
  std::unique_ptr<void, int (*)(void *)> Handle;
  const CpuExports *Exports = nullptr;
  std::byte *Base = nullptr;
  /// Offsets are in a core's thread-local storage.
  std::vector<SharedVariable> Shared;
  std::size_t DynamicSharedOffset = 0;
  std::vector<CpuRegion> Globals;
  bool UsesHeap = false;
};

} // namespace pragmatune

#endif

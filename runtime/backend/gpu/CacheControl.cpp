#include "runtime/backend/gpu/CacheControl.h"

namespace pragmatune {

CacheControl::CacheControl(const Context &Gpu, const HelperKernel &Helper,
                           const DeviceInfo &Info, bool IsCold)
    : Helper(Helper), Blocks(8 * Info.ComputeUnits),
      CacheBytes(Gpu.Api.attribute(Gpu.Device, GpuDriver::L2Bytes)) {
  // HIP does not report the Infinity Cache, of up to 256 MiB.
  CacheBytes = std::max<std::size_t>(
      CacheBytes, Gpu.Api.Maker == Vendor::Amd ? 128 << 20 : 256 << 10);
  // Replacement is not strictly by age, hence several times the size.
  if (IsCold)
    Filler.emplace(
        Gpu, std::min<std::size_t>(4 * CacheBytes, Info.MemoryBytes / 16), 0);
}

void CacheControl::flush() const {
  if (Filler)
    Helper.read(Filler->address(), Filler->size(), Blocks);
}

void CacheControl::warm(std::span<const Memory *const> Buffers) const {
  // Of a larger buffer, a kernel that goes through it leaves the end.
  for (const Memory *Each : Buffers)
    if (const auto *Linear = dynamic_cast<const GpuMemory *>(Each)) {
      const std::size_t Skipped =
          (Linear->size() - std::min(Linear->size(), 2 * CacheBytes)) / 16 * 16;
      Helper.read(Linear->address() + Skipped, Linear->size() - Skipped,
                  Blocks);
    }
}

} // namespace pragmatune

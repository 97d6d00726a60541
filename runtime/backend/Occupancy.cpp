#include "runtime/backend/Occupancy.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// An SM, a compute unit, or on RDNA a pair of those. Each has four partitions.
struct Multiprocessor {
  /// The architectures, each between spaces.
  std::string_view Names;
  std::int64_t Warps, Blocks, SharedKiB;
  /// A lane's registers in one partition, and the unit in which it gets them.
  std::int64_t Registers = 512, RegisterStep = 8;
  /// The same for a block's shared memory, and what the driver adds to that.
  std::int64_t SharedStep = 256, ReservedBytes = 0;
};

constexpr Multiprocessor Table[] = {
    {" sm_50 sm_60 ", 64, 32, 64},
    {" sm_52 sm_61 sm_70 sm_72 ", 64, 32, 96},
    {" sm_75 ", 32, 16, 64},
    {" sm_80 ", 64, 32, 164, 512, 8, 128, 1024},
    {" sm_86 ", 48, 16, 100, 512, 8, 128, 1024},
    {" sm_87 ", 48, 16, 164, 512, 8, 128, 1024},
    {" sm_89 sm_120 sm_121 ", 48, 24, 100, 512, 8, 128, 1024},
    {" sm_90 sm_100 sm_103 ", 64, 32, 228, 512, 8, 128, 1024},
    {" sm_110 ", 48, 24, 228, 512, 8, 128, 1024},
    {" gfx900 gfx906 gfx908 ", 40, 40, 64, 256, 4, 512},
    {" gfx90a gfx942 ", 32, 32, 64, 512, 8, 512},
    {" gfx950 ", 32, 32, 160, 512, 8, 1280},
    {" gfx1010 ", 80, 80, 128, 1024, 8, 512},
    {" gfx1030 gfx1031 gfx1032 gfx1102 gfx1103 gfx1150 ", 64, 64, 128, 1024, 16,
     512},
    {" gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 ", 64, 64, 128, 1536, 24, 512}};

std::int64_t roundUp(std::int64_t Count, std::int64_t Step) {
  return std::max<std::int64_t>((Count + Step - 1) / Step, 1) * Step;
}

} // namespace

std::optional<double> occupancy(const DeviceInfo &Info, const Resources &Usage,
                                const Geometry &Shape) {
  const Multiprocessor *Unit =
      std::ranges::find_if(Table, [&](const Multiprocessor &Row) {
        return Row.Names.find(" " + Info.Architecture + " ") != Row.Names.npos;
      });
  if (Unit == std::end(Table) || !Usage.Registers)
    return std::nullopt;
  const std::int64_t Warps =
      roundUp(Shape.Block[0] * Shape.Block[1] * Shape.Block[2], Info.WarpSize) /
      Info.WarpSize;
  const std::int64_t Shared = roundUp(
      Usage.SharedBytes.value_or(0) + Shape.DynamicShared + Unit->ReservedBytes,
      Unit->SharedStep);
  const std::int64_t WarpsByRegisters =
      4 * (Unit->Registers / roundUp(*Usage.Registers, Unit->RegisterStep));
  const std::int64_t Blocks =
      std::min({Unit->Blocks, std::min(Unit->Warps, WarpsByRegisters) / Warps,
                (Unit->SharedKiB << 10) / Shared});
  return static_cast<double>(Blocks * Warps) / Unit->Warps;
}

} // namespace pragmatune

#include "runtime/backend/Architectures.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace pragmatune {
namespace {

struct Architecture {
  std::string_view Name;
  std::int64_t WarpSize;
  /// The most that one block can have, after the opt-in where there is one.
  std::int64_t SharedKiB;
  /// Those of the card named beside the row.
  std::int64_t ComputeUnits, MemoryGiB;
};

// NVIDIA's shared memory is the largest carve-out in cuda_occupancy.h, less the
// 1 KiB that the driver keeps in each block from sm_80 on.
constexpr Architecture Table[] = {
    {"sm_50", 32, 48, 5, 2},       // GTX 750 Ti
    {"sm_52", 32, 48, 24, 12},     // GTX Titan X
    {"sm_60", 32, 48, 56, 16},     // P100
    {"sm_61", 32, 48, 28, 11},     // GTX 1080 Ti
    {"sm_70", 32, 96, 80, 32},     // V100
    {"sm_72", 32, 96, 8, 32},      // Jetson AGX Xavier
    {"sm_75", 32, 64, 40, 16},     // T4
    {"sm_80", 32, 163, 108, 80},   // A100
    {"sm_86", 32, 99, 82, 24},     // RTX 3090
    {"sm_87", 32, 163, 16, 64},    // Jetson AGX Orin
    {"sm_89", 32, 99, 128, 24},    // RTX 4090
    {"sm_90", 32, 227, 132, 80},   // H100 SXM
    {"sm_100", 32, 227, 148, 180}, // B200
    {"sm_103", 32, 227, 148, 270}, // B300
    {"sm_110", 32, 227, 20, 128},  // Jetson AGX Thor
    {"sm_120", 32, 99, 170, 32},   // RTX 5090
    {"sm_121", 32, 99, 48, 128},   // GB10
    {"gfx900", 64, 64, 64, 16},    // MI25
    {"gfx906", 64, 64, 60, 32},    // MI50
    {"gfx908", 64, 64, 120, 32},   // MI100
    {"gfx90a", 64, 64, 110, 64},   // One die of an MI250X
    {"gfx942", 64, 64, 304, 192},  // MI300X
    {"gfx950", 64, 160, 256, 288}, // MI355X
    // On RDNA, HIP counts pairs of compute units.
    {"gfx1010", 32, 64, 20, 8},   // RX 5700 XT
    {"gfx1030", 32, 64, 30, 32},  // W6800
    {"gfx1031", 32, 64, 20, 12},  // RX 6700 XT
    {"gfx1032", 32, 64, 14, 8},   // W6600
    {"gfx1100", 32, 64, 48, 24},  // RX 7900 XTX
    {"gfx1101", 32, 64, 30, 16},  // RX 7800 XT
    {"gfx1102", 32, 64, 16, 8},   // RX 7600
    {"gfx1103", 32, 64, 6, 16},   // Radeon 780M
    {"gfx1150", 32, 64, 8, 32},   // Radeon 890M
    {"gfx1151", 32, 64, 20, 128}, // Radeon 8060S
    {"gfx1200", 32, 64, 16, 16},  // RX 9060 XT
    {"gfx1201", 32, 64, 32, 16},  // RX 9070 XT
};

bool isNvidia(std::string_view Name) { return Name.starts_with("sm_"); }

std::string_view withoutSuffix(std::string_view Name) {
  if (!isNvidia(Name))
    return Name.substr(0, Name.find(':'));
  if (Name.ends_with('a') || Name.ends_with('f'))
    Name.remove_suffix(1);
  return Name;
}

std::int64_t roundUp(std::int64_t Count, std::int64_t Step) {
  return (Count + Step - 1) / Step * Step;
}

std::string whyTooManyBlocks(const DeviceInfo &Info, const Geometry &Shape) {
  for (std::size_t Axis = 0; Axis < 3; ++Axis) {
    std::int64_t Limit = std::numeric_limits<std::int64_t>::max();
    if (isNvidia(Info.Architecture))
      Limit = Axis == 0 ? std::numeric_limits<std::int32_t>::max() : 65535;
    else if (Info.Architecture.starts_with("gfx")) // AMD's limit is on threads.
      Limit = std::numeric_limits<std::uint32_t>::max() / Shape.Block[Axis];
    if (Shape.Grid[Axis] > Limit)
      return fmt::format("the grid has {} blocks in {}, and {} allows {}",
                         Shape.Grid[Axis], "xyz"[Axis], Info.Name, Limit);
  }
  return "";
}

/// AMD's compilers instead fit the registers to the largest block allowed.
std::string whyTooManyRegisters(const DeviceInfo &Info, const Resources &Usage,
                                std::int64_t Threads) {
  if (!isNvidia(Info.Architecture) || !Usage.Registers)
    return "";
  // A warp gets registers in units of 256, from one of four equal partitions.
  constexpr std::int64_t PerBlock = 65536;
  std::int64_t Needed = roundUp(*Usage.Registers * 32, 256) *
                        roundUp(roundUp(Threads, 32) / 32, 4);
  if (Needed <= PerBlock)
    return "";
  return fmt::format("{} threads with {} registers each take {} registers, and "
                     "{} allows a block {}",
                     Threads, *Usage.Registers, Needed, Info.Name, PerBlock);
}

} // namespace

std::vector<std::string> architectureNames() {
  std::vector<std::string> Names;
  for (const Architecture &Row : Table)
    Names.emplace_back(Row.Name);
  return Names;
}

DeviceInfo describeArchitecture(std::string_view Name) {
  const Architecture *Row =
      std::ranges::find(Table, withoutSuffix(Name), &Architecture::Name);
  if (Row == std::end(Table))
    fail("unknown architecture '{}'; the known ones are {}", Name,
         fmt::join(architectureNames(), ", "));
  return {.Id = fmt::format("{}:{}", isNvidia(Name) ? "cuda" : "hip", Name),
          .Name = std::string(Name),
          .Architecture = std::string(Row->Name),
          .Languages = {Language::CUDA, Language::HIP},
          .WarpSize = Row->WarpSize,
          .ComputeUnits = Row->ComputeUnits,
          .MaxThreadsPerBlock = 1024,
          .SharedMemoryPerBlock = Row->SharedKiB << 10,
          .MaxBlock = {1024, 1024, isNvidia(Name) ? 64 : 1024},
          .MemoryBytes = Row->MemoryGiB << 30,
          .MaxBufferBytes = Row->MemoryGiB << 30};
}

std::string whyCannotLaunch(const DeviceInfo &Info, const Resources &Usage,
                            const Geometry &Shape) {
  std::int64_t Threads = 1;
  for (std::size_t Axis = 0; Axis < 3; ++Axis) {
    if (Shape.Block[Axis] < 1 || Shape.Grid[Axis] < 1)
      return fmt::format("the launch has no threads in {}", "xyz"[Axis]);
    if (Shape.Block[Axis] > Info.MaxBlock[Axis])
      return fmt::format("the block has {} threads in {}, and {} allows {}",
                         Shape.Block[Axis], "xyz"[Axis], Info.Name,
                         Info.MaxBlock[Axis]);
    Threads *= Shape.Block[Axis];
  }
  if (Threads > Info.MaxThreadsPerBlock)
    return fmt::format("the block has {} threads, and {} allows {}", Threads,
                       Info.Name, Info.MaxThreadsPerBlock);
  std::size_t Shared = Usage.SharedBytes.value_or(0) + Shape.DynamicShared;
  if (std::cmp_greater(Shared, Info.SharedMemoryPerBlock))
    return fmt::format(
        "the block takes {} bytes of shared memory, and {} allows {}", Shared,
        Info.Name, Info.SharedMemoryPerBlock);
  std::string Why = whyTooManyBlocks(Info, Shape);
  return Why.empty() ? whyTooManyRegisters(Info, Usage, Threads) : Why;
}

} // namespace pragmatune

#include "runtime/backend/gpu/HelperKernel.h"

namespace pragmatune {

// Reading evicts as well as writing does, and leaves the timed kernel no dirty
// lines to write back.
static constexpr const char *HelperSource = R"(
extern "C" __global__ void pragmatune_helper(long long Cycles, uint4 *Data,
                                             unsigned long long Count,
                                             unsigned *Never) {
  unsigned Sum = 0;
  for (unsigned long long I = blockIdx.x * blockDim.x + threadIdx.x; I < Count;
       I += gridDim.x * blockDim.x) {
    const uint4 Item = Data[I];
    Sum += Item.x ^ Item.y ^ Item.z ^ Item.w;
  }
  // The result has a use, so that the reads stay.
  if (Sum == 0x9e3779b9u && Never)
    *Never = Sum;
  // On RDNA the counter has 20 bits.
  unsigned Last = clock64();
  for (long long Spent = 0, Turn = 0; Spent < Cycles && Turn < Cycles; ++Turn) {
    const unsigned Now = clock64();
    Spent += (Now - Last) & 0xfffff;
    Last = Now;
  }
}
)";

Binary HelperKernel::compile(Compiler &Tools) {
  return Tools.compile({.Dialect = Language::CUDA,
                        .Code = {"helper.cu", HelperSource},
                        .Entry = "&pragmatune_helper"});
}

void HelperKernel::spin(long long Cycles, void *Stream) const {
  DeviceAddress Zero = 0;
  void *Parameters[] = {&Cycles, &Zero, &Zero, &Zero};
  Loaded.enqueue({}, Parameters, Stream);
}

void HelperKernel::read(DeviceAddress Start, std::size_t Bytes,
                        std::int64_t Blocks) const {
  DeviceAddress Zero = 0;
  unsigned long long Count = Bytes / 16;
  void *Parameters[] = {&Zero, &Start, &Count, &Zero};
  Loaded.enqueue({.Grid = {Blocks, 1, 1}, .Block = {256, 1, 1}}, Parameters);
}

} // namespace pragmatune

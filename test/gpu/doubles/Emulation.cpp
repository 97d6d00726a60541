#include "Emulation.h"

#include "Simulator.h"

#include "runtime/backend/cpu/Compiler.h"
#include "runtime/backend/cpu/Grid.h"
#include "runtime/backend/gpu/Dump.h"
#include "runtime/support/Json.h"
#include "runtime/support/Text.h"

#include <cstring>
#include <iostream>
#include <regex>

using namespace pragmatune;

namespace simulator {
namespace {

/// The least of what the `cpu` device lacks: nearest pixels in two dimensions,
/// and a tensor map's bytes.
constexpr const char *Extras = R"(
struct EmulatedImage {
  char *Pixels;
  unsigned long Width, Height, PixelBytes;
  bool Normalized, AsFraction;
};
struct alignas(64) EmulatedTensorMap { unsigned long long opaque[16]; };
template <class T> __device__ T emulatedRead(EmulatedImage *I, float X, float Y) {
  const unsigned long Column = X * (I->Normalized ? I->Width : 1),
                      Row = Y * (I->Normalized ? I->Height : 1);
  const char *Pixel = I->Pixels + (Row * I->Width + Column) * I->PixelBytes;
  T Result;
  if (!I->AsFraction)
    __builtin_memcpy(&Result, Pixel, sizeof Result);
  else
    for (unsigned Lane = 0; Lane < sizeof Result / 4; ++Lane)
      ((float *)&Result)[Lane] = ((const short *)Pixel)[Lane] / 32767.0f;
  return Result;
}
template <class T> __device__ void emulatedWrite(T Value, EmulatedImage *I, int Byte, int Row) {
  __builtin_memcpy(I->Pixels + Row * I->Width * I->PixelBytes + Byte, &Value, sizeof Value);
}
)";

std::string withExtras(std::string Text) {
  const std::pair<const char *, const char *> Renamings[] = {
      {"(cuda|hip)(Texture|Surface)Object_t", "EmulatedImage *"},
      {"CUtensorMap", "EmulatedTensorMap"},
      {"tex2D", "emulatedRead"},
      {"surf2Dwrite", "emulatedWrite"},
      {"__grid_constant__", ""}};
  for (const auto &[Pattern, Name] : Renamings)
    Text = std::regex_replace(Text, std::regex(Pattern), Name);
  return Extras + Text;
}

struct alignas(128) Slot {
  std::array<std::byte, 128> Bytes;
};

} // namespace

EmulatedKernel::EmulatedKernel(std::string_view Binary, unsigned Lanes)
    : Lanes(Lanes) {
  const std::string Stem = dumpFolder() + "/" + digest(Binary);
  require(std::filesystem::exists(Stem + ".json"),
          "PRAGMATUNE_GPU_DUMP has the source of each binary");
  const Json Facts = Json::parse(readFile(Stem + ".json"));
  Job = {
      Facts.at("language") == "hip" ? Language::HIP : Language::CUDA,
      {Facts.at("file"), withExtras(readFile(Stem + ".cu")), Facts.at("flags")},
      Facts.at("entry"),
      Facts.at("symbols")};
  Names = Facts.at("names");
  if (Facts.at("compiler") == "nvcc")
    Job.Code.Flags.emplace_back("-DDOUBLE_NVCC");
}

const CpuModule &EmulatedKernel::loaded() try {
  if (Module)
    return *Module;
  // Many binaries have one source, and every run of the tests has the same.
  const std::string Kept =
      fmt::format("{}/{}.cpu", dumpFolder(),
                  digest(Json{Job.Code.Text, Job.Code.Flags, Job.Entry,
                              Job.Symbols, Lanes, Job.Dialect == Language::HIP}
                             .dump()));
  if (!std::filesystem::exists(Kept))
    replaceFile(Kept,
                compileForCpu(Job, {Lanes, describeHostCompiler()}).Image);
  return Module.emplace(readFile(Kept));
} catch (const Error &Cause) {
  std::cerr << "the driver's double cannot run this: " << Cause.what() << "\n";
  std::abort();
}

std::span<std::byte> EmulatedKernel::variable(const std::string &Name) {
  const auto Found = std::ranges::find(Names.begin() + 1, Names.end(), Name);
  if (Found == Names.end())
    return {};
  const CpuSymbol &Symbol =
      loaded().exports().Symbols[Found - Names.begin() - 1];
  return {static_cast<std::byte *>(const_cast<void *>(Symbol.Address)),
          Symbol.Size};
}

bool EmulatedKernel::run(const Geometry &Shape, void **Parameters) try {
  CpuLaunch Launch{loaded(), Shape, Lanes};
  std::vector<std::vector<Slot>> Storage;
  for (const unsigned long *Size = loaded().exports().ParameterSizes; *Size;
       ++Size) {
    void *Copy = Storage.emplace_back(*Size / sizeof(Slot) + 1).data();
    Launch.Arguments.push_back(std::memcpy(Copy, *Parameters++, *Size));
  }
  static GridRunner Cores(1);
  Cores.run(Launch);
  return true;
} catch (const VariantFailure &Fault) {
  note(Fault.what());
  return false;
}

} // namespace simulator

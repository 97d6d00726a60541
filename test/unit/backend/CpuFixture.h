#ifndef PRAGMATUNE_TEST_UNIT_BACKEND_CPUFIXTURE_H
#define PRAGMATUNE_TEST_UNIT_BACKEND_CPUFIXTURE_H

#include "runtime/backend/cpu/CpuBackend.h"

#include <gmock/gmock.h>

#include <functional>

namespace pragmatune {

/// A kernel `k`, in a file "k.cu", whose first parameter is a buffer.
class CpuProgram {
public:
  struct Options {
    Language Dialect = Language::CUDA;
    bool Wide = false, Sanitize = false;
    std::vector<std::string> Flags, Symbols;
    Checks Level = Sanitize ? Checks::All : Checks::None;
  };

  explicit CpuProgram(const std::string &Text) : CpuProgram(Text, Options()) {}
  CpuProgram(const std::string &Text, const Options &With)
      : Cpu(cpuBackend().Open(
            cpuBackend().Enumerate().at(With.Wide),
            {.Sanitize = With.Sanitize, .Level = With.Level})),
        Code(Cpu->compile(
            {With.Dialect, {"k.cu", Text, With.Flags}, "&k", With.Symbols})) {}

  /// Gives the buffer after a launch. Values are the other arguments.
  template <typename T>
  std::vector<T> run(const Geometry &Shape, std::vector<T> Data,
                     const auto &...Values) {
    constexpr std::size_t Guard = 4096;
    std::unique_ptr<Memory> Buffer =
        Cpu->allocate(Data.size() * sizeof(T), Guard);
    Buffer->write(Guard, std::as_bytes(std::span(Data)));
    const KernelArgument Arguments[] = {
        {Buffer.get()}, {nullptr, std::as_bytes(std::span(&Values, 1))}...};
    Code->launch(Shape, Arguments);
    Buffer->read(Guard, std::as_writable_bytes(std::span(Data)));
    return Data;
  }

  std::unique_ptr<Device> Cpu;
  std::unique_ptr<Kernel> Code;
};

inline Geometry shape(std::int64_t Blocks, std::int64_t Threads,
                      std::size_t Shared = 0) {
  return {{Blocks, 1, 1}, {Threads, 1, 1}, 1, Shared};
}

inline std::vector<int> tabulate(int Count, const std::function<int(int)> &At) {
  std::vector<int> Values(Count);
  for (int I = 0; I < Count; ++I)
    Values[I] = At(I);
  return Values;
}

inline std::vector<int> counting(int Count) {
  return tabulate(Count, std::identity());
}

/// "STATUS: MESSAGE", or else "ok".
inline std::string outcome(const std::function<void()> &Action) {
  try {
    Action();
  } catch (const VariantFailure &Failure) {
    return std::string(toString(Failure.Outcome)) + ": " + Failure.what();
  }
  return "ok";
}

} // namespace pragmatune

#endif

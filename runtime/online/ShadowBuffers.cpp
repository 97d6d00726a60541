#include "runtime/online/ShadowBuffers.h"

#include "runtime/measure/Fill.h"
#include "runtime/tune/Capture.h"

#include <algorithm>

namespace pragmatune {

static bool isMemory(const ArgumentShape &A) {
  return A.Spec->How == Passing::Buffer && A.Count > 0;
}

std::vector<Bytes> readArguments(Attachment &Device, const Plan &P,
                                 const LaunchShape &Shape, const Call &Made) {
  std::vector<Bytes> Contents(Shape.Arguments.size());
  for (std::size_t I = 0; I < Contents.size(); ++I) {
    const ArgumentShape &A = Shape.Arguments[I];
    if (!isCaptured(P, *A.Spec))
      continue;
    Contents[I].resize(A.bytes());
    try {
      if (A.Spec->How == Passing::ByValue)
        std::copy_n(static_cast<const std::byte *>(Made.Arguments[I].Value),
                    A.bytes(), Contents[I].begin());
      else if (isMemory(A) && Made.buffer(I))
        Device.read(Made.buffer(I), Contents[I]);
    } catch (const Error &Failure) {
      fail("cannot read '{}': {}", A.Spec->Name, Failure.what());
    }
  }
  return Contents;
}

std::vector<std::size_t> ShadowBuffers::aliases(const Call &Made,
                                                std::size_t Index) const {
  std::vector<std::size_t> Same;
  for (std::size_t I = 0; I < Copies.size(); ++I)
    if (isMemory(Shape.Arguments[I]) && Made.buffer(I) == Made.buffer(Index))
      Same.push_back(I);
  return Same;
}

double ShadowBuffers::run(const Variant &V, const Call &Made, bool Poison) {
  std::vector<RawArgument> Arguments = Made.Arguments;
  V.complete(Arguments);
  Handles.assign(Arguments.size(), nullptr);
  for (std::size_t I = 0; I < Arguments.size(); ++I) {
    const ArgumentShape &A = Shape.Arguments[I];
    if (!isMemory(A) || A.Spec->Use == Role::In || Handles[I] ||
        !Made.buffer(I))
      continue;
    const std::vector<std::size_t> Same = aliases(Made, I);
    std::size_t Size = 0;
    for (const std::size_t K : Same)
      Size = std::max(Size, Shape.Arguments[K].bytes());
    if (Copies[I].Size < Size)
      Copies[I] = {Device.allocate(Size), Size};
    for (const std::size_t K : Same) {
      Handles[K] = Copies[I].Memory.get();
      Arguments[K].Value = static_cast<const void *>(&Handles[K]);
    }
    if (Same.size() > 1 || A.Spec->Use != Role::Out || isCaptured(P, *A.Spec))
      Device.copy(Handles[I], Made.buffer(I), Size);
    else if (Poison)
      Device.write(Handles[I], poisoned(A));
  }
  // A struct gets the addresses of the copies.
  std::map<std::size_t, Bytes> Structs;
  for (std::size_t I = 0; I < Arguments.size(); ++I)
    if (const Argument &Part = *Shape.Arguments[I].Spec;
        Handles[I] && !Part.Parent.empty()) {
      const std::size_t Whole = indexOf(Shape, Part.Parent);
      const auto *Given =
          static_cast<const std::byte *>(Arguments[Whole].Value);
      Bytes &Copy =
          Structs.try_emplace(Whole, Given, Given + Arguments[Whole].Size)
              .first->second;
      std::ranges::copy(std::as_bytes(std::span(&Handles[I], 1)),
                        &Copy[Part.Offset]);
      Arguments[Whole].Value = Copy.data();
    }
  return Device.time(*V.Code, V.Shape.Threads, Arguments);
}

std::vector<Bytes> ShadowBuffers::outputs(const Variant &V, const Call &Made) {
  run(V, Made, true);
  std::vector<Bytes> Contents(Handles.size());
  for (std::size_t I = 0; I < Contents.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I];
        A.isCompared() && Handles[I]) {
      Contents[I].resize(A.bytes());
      Device.read(Handles[I], Contents[I]);
    }
  return Contents;
}

} // namespace pragmatune

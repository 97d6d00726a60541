// Rebuilds the Fourier transform of a made-up molecule from its projections, a
// batch at a time, and tunes the kernel meanwhile.
//
//   reconstruction [BATCHES]

#include "plans.h"

#include <cuda_runtime_api.h>

#include <array>
#include <chrono>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace {

constexpr int Side = 96, Centre = Side / 2, Batch = 128, Views = 8 * Batch;
constexpr std::size_t Pixels = Side * Side, Voxels = Pixels * Side;

using Complex = std::complex<float>;
using Quaternion = std::array<float, 4>;

void check(cudaError_t Code) {
  if (Code != cudaSuccess) {
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(Code));
    std::exit(1);
  }
}

template <typename T> T *upload(const std::vector<T> &Items) {
  void *Copy = nullptr;
  check(cudaMalloc(&Copy, Items.size() * sizeof(T)));
  check(cudaMemcpy(Copy, Items.data(), Items.size() * sizeof(T),
                   cudaMemcpyHostToDevice));
  return static_cast<T *>(Copy);
}

template <typename T>
std::vector<T> download(const T *From, std::size_t Count) {
  std::vector<T> Items(Count);
  check(cudaMemcpy(Items.data(), From, Count * sizeof(T),
                   cudaMemcpyDeviceToHost));
  return Items;
}

/// The transform of three blurred atoms.
Complex molecule(float X, float Y, float Z) {
  Complex Sum;
  for (const float Phase :
       {0.1F * X, 0.08F * Y - 0.05F * Z, 0.12F * Z - 0.03F * X})
    Sum += std::polar(1.0F, Phase);
  return Sum * std::exp(-(X * X + Y * Y + Z * Z) / (Centre * Centre));
}

/// A projection's transform is a plane through the molecule's.
void project(const Quaternion &Turn, std::vector<Complex> &Images) {
  const auto [X, Y, Z, W] = Turn;
  const float S = 2 / (X * X + Y * Y + Z * Z + W * W);
  for (int V = -Centre; V < Centre; ++V)
    for (int U = -Centre; U < Centre; ++U)
      Images.push_back(
          molecule(U * (1 - S * (Y * Y + Z * Z)) + V * S * (X * Y - Z * W),
                   U * S * (X * Y + Z * W) + V * (1 - S * (X * X + Z * Z)),
                   U * S * (X * Z - Y * W) + V * S * (Y * Z + X * W)));
}

/// Within the ball that all planes cover.
double relativeError(const std::vector<Complex> &Volume,
                     const std::vector<float> &Weights) {
  double Off = 0, All = 0;
  for (int I = 0; I < int{Voxels}; ++I) {
    const int X = I % Side - Centre, Y = I / Side % Side - Centre,
              Z = I / Side / Side - Centre;
    if (std::hypot(X, Y, Z) > Centre - 2)
      continue;
    const Complex Truth = molecule(X, Y, Z);
    Off += std::norm(Weights[I] > 0 ? Volume[I] / Weights[I] - Truth : Truth);
    All += std::norm(Truth);
  }
  return std::sqrt(Off / All);
}

} // namespace

int main(int Argc, char **Argv) {
  const unsigned long Batches =
      Argc > 1 ? std::strtoul(Argv[1], nullptr, 10) : 20000;
  Complex *Volume = upload(std::vector<Complex>(Voxels));
  float *Weights = upload(std::vector<float>(Voxels));
  std::vector<Quaternion> AllTurns(Views);
  std::vector<Complex> AllImages;
  std::mt19937 Random;
  for (Quaternion &Turn : AllTurns) {
    for (float &Part : Turn)
      Part = std::normal_distribution<float>()(Random);
    project(Turn, AllImages);
  }
  const Complex *Images = upload(AllImages);
  const Quaternion *Turns = upload(AllTurns);
  cudaStream_t Stream = nullptr;
  check(cudaStreamCreate(&Stream));

  pragmatune::OnlineKernel Insert(plan_fourier3d(),
                                  {.Share = 0.2, .ExpectedCalls = Batches});

  auto Start = std::chrono::steady_clock::now();
  for (unsigned long Done = 0; Done < Batches;) {
    // Each pass over the views starts from nothing, as a round of refinement
    // does.
    const std::size_t First = Done * Batch % Views;
    if (First == 0) {
      check(cudaMemsetAsync(Volume, 0, Voxels * sizeof *Volume, Stream));
      check(cudaMemsetAsync(Weights, 0, Voxels * sizeof *Weights, Stream));
    }
    Insert(Stream, Side, Batch, Images + First * Pixels, Turns + First, Volume,
           Weights);
    if (constexpr unsigned long Every = 1000; ++Done % Every == 0) {
      check(cudaStreamSynchronize(Stream));
      const auto Now = std::chrono::steady_clock::now();
      std::printf(
          "%.3f ms a batch, with %s\n",
          std::chrono::duration<double, std::milli>(Now - Start).count() /
              Every,
          Insert.configuration().c_str());
      Start = Now;
    }
  }
  check(cudaStreamSynchronize(Stream));
  const double Error =
      relativeError(download(Volume, Voxels), download(Weights, Voxels));
  std::printf("the volume is off by %.2f%%\n", 100 * Error);
  return Error < 0.05 ? 0 : 1;
}

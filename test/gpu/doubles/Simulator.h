// The pretend GPU behind the doubles of the vendors' libraries. It aborts on a
// sequence of calls that a real driver forbids. Emulation.h runs its kernels.
// Its times are made up, so it proves nothing about a GPU's speed.
//
// A kernel takes 0.1 ms, and 1% more for each thread that its block is from
// 128. It draws T * T / 128 watts in blocks of T threads, and a copy on the
// device takes 20 mJ.
//
// These variables of the environment, each after DOUBLE_, set the scene:
//
//   LOG=FILE      each call's name is appended
//   FETCHED=FILE  the size of each copy to the host is appended
//   FAIL=CALL:N   that call gives status N
//   ONCE=1        it does so only the first time
//   CRASH, HANG, WATCHDOG=THREADS   what a block of that size does
//   WEDGE=FILE    a crash creates it, and while it exists every kernel crashes
//   SKIP=1        kernels are not run
//   KERNEL_NS=N   a kernel's least time
//   TICK_NS=N     what an event resolves
//   LATE=N        every Nth sample waits for the host
//   CLUSTER=N     every kernel has clusters of so many blocks
//   THREADS=N     the most that a kernel's registers allow
//   MEMORY=MIB, VERSION=N, MHZ=N, HOT=1, INTEGRATED=1, PROCESSES=N
//   ENERGY=1      the sensors have an energy counter
//   WATTS=N       their power reading is this, whatever the counter says

#ifndef PRAGMATUNE_TEST_GPU_DOUBLES_SIMULATOR_H
#define PRAGMATUNE_TEST_GPU_DOUBLES_SIMULATOR_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

/// Statuses are the numbers that CUDA and HIP share.
namespace simulator {

long setting(const std::string &Name, long Default);
void require(bool Holds, const char *Rule);

/// Each logs Call and gives its injected failure, or else runs Body. The second
/// also needs a context that no fault has broken.
int global(const char *Call, const std::function<int()> &Body);
int inContext(const char *Call, const std::function<int()> &Body);

int initialize();
int countDevices(int *Count);
int findDevice(int *Device, int Ordinal);
int copyText(char *To, int Size, const char *Text);
int openContext();
/// The same, but one that works stays as it is.
int keepContext();
int closeContext();
/// Any other handle is a stream that runs its work.
inline bool isCapturing(const void *Stream) {
  return reinterpret_cast<std::uintptr_t>(Stream) == 0xCA;
}
/// For a call that a stream must not get while it captures a graph.
int outsideCapture(const void *Stream, const std::function<int()> &Body);
int exchangeCaptureMode(int *Mode);
int memoryInfo(std::size_t *Free, std::size_t *Total);

int allocate(void **Address, std::size_t Size);
int release(void *Address);
void requireAllocated(const void *Address, std::size_t Size);
/// Adds a remark to the log.
void note(const std::string &Text);
int copy(void *To, bool ToDevice, const void *From, bool FromDevice,
         std::size_t Size);

/// The settings of a texture or a surface are logged.
using Triple = std::array<std::size_t, 3>;
int createArray(void **Array, Triple Size, std::size_t PixelBytes);
int createObject(void **Object, void *Array, const std::string &Settings);
int destroyObject(void *Object);
/// Each end is an array, or else packed rows on the host.
int copyArray(void *ToArray, void *ToHost, void *FromArray,
              const void *FromHost, Triple Pixels);
std::size_t pixelBytes(void *Array);

int loadModule(void **Module, const void *Image, int ElfMachine);
int unloadModule(void *Module);
int findFunction(void **Function, void *Module, const char *Name);
int findVariable(void **Address, std::size_t *Size, void *Module,
                 const char *Name);
int allowShared(void *Function, int Bytes);
int allowLargeClusters(void *Function);
int launch(void *Function, Triple Grid, Triple Block, unsigned Shared,
           unsigned UnaskedShared, void **Parameters);
int synchronize();

int createEvent(void **Event);
int destroyEvent(void *Event);
int recordEvent(void *Event);
int queryEvent(void *Event);
int elapsedTime(float *Milliseconds, void *Start, void *Stop);

} // namespace simulator

#endif

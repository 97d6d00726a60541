// A device as online tuning sees it: through an application's own context and
// queues. Backend.h has the form for worker processes.

#ifndef PRAGMATUNE_BACKEND_ATTACHMENT_H
#define PRAGMATUNE_BACKEND_ATTACHMENT_H

// A back end inside an application, on that application's own context. Unlike a
// Device it must never take the process down, and leaves the calling thread's
// state as it was. A failure is thrown as Error.

#include "runtime/backend/Backend.h"

namespace pragmatune {

/// A cl_command_queue, a CUstream or a hipStream_t.
using RawQueue = void *;

/// A cl_mem, or an address on the device.
using RawBuffer = void *;

/// The bytes of a kernel's parameter. For local memory there is only a Size.
struct RawArgument {
  const void *Value = nullptr;
  std::size_t Size = 0;
};

/// One thread at a time may use it.
class LoadedKernel {
public:
  virtual ~LoadedKernel() = default;

  /// Does not wait.
  virtual void enqueue(RawQueue Queue, const Geometry &Shape,
                       std::span<const RawArgument> Arguments) = 0;
};

/// Outlives its kernels and buffers.
class Attachment {
public:
  virtual ~Attachment() = default;

  /// Saved is a worker's Kernel::save. Without it, Job is compiled. This alone
  /// may be called beside the other functions.
  virtual std::shared_ptr<LoadedKernel> load(const CompileJob &Job,
                                             const std::string &Saved) = 0;

  /// Whether work on Queue goes into a graph, and does not run.
  virtual bool isCapturing(RawQueue) { return false; }

  /// Waits for Queue. Work then has the device: only it may call the functions
  /// below, which run in order.
  virtual void borrow(RawQueue Queue, const std::function<void()> &Work) = 0;

  virtual std::shared_ptr<void> allocate(std::size_t Bytes) = 0;
  virtual void copy(RawBuffer To, RawBuffer From, std::size_t Bytes) = 0;
  virtual void write(RawBuffer To, std::span<const std::byte> From) = 0;
  virtual void read(RawBuffer From, std::span<std::byte> To) = 0;

  /// Runs a kernel, waits, and gives its milliseconds on the device.
  virtual double time(LoadedKernel &Code, const Geometry &Shape,
                      std::span<const RawArgument> Arguments) = 0;

  DeviceInfo Info;
  /// Buffers are addresses, so two of them may overlap.
  bool HasAddresses = false;
  /// Why load needs Saved, or else "".
  std::string WhyNoCompiler;
};

/// The kind of queue that an application has.
struct QueueKind {
  /// Equal for the queues that one Attachment serves. It is quick.
  std::array<const void *, 2> (*Locate)(RawQueue);
  std::unique_ptr<Attachment> (*Attach)(RawQueue);
};

extern const QueueKind OpenCLQueues, CudaStreams, HipStreams;

} // namespace pragmatune

#endif

// A process's hold on one GPU, and what lives in it. All work goes to the
// default stream, which keeps it in order.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_CONTEXT_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_CONTEXT_H

#include "runtime/backend/gpu/Binary.h"
#include "runtime/backend/gpu/GpuDriver.h"

#include <functional>

namespace pragmatune {

/// A driver's object, with the call that frees it. That call's status is
/// dropped: after a fault every call fails, and the process is about to end.
using Handle = std::unique_ptr<void, std::function<int(void *)>>;

class Context {
public:
  /// Makes the GPU current on this thread. Api outlives this.
  Context(const GpuDriver &Api, int Ordinal);

  /// For an application's context, which the caller makes current.
  struct Borrowed {
    int Device;
  };
  Context(const GpuDriver &Api, Borrowed Given)
      : Api(Api), Device(Given.Device) {}

  /// Throws Error, as "cannot DOING: ...", unless Result is Success. That is
  /// VariantFailure where a kernel's fault has broken the context.
  void check(int Result, std::string_view Doing) const;
  /// As check, but any failure is the variant's.
  void checkVariant(int Result, std::string_view Doing) const;
  /// Waits for Stream. Throws VariantFailure for a kernel's fault.
  void finish(void *Stream = nullptr) const;

  const GpuDriver &Api;
  const int Device;

private:
  Handle Primary;
};

Handle createEvent(const Context &Gpu);

/// Memory that a kernel takes as 64 bits.
class GpuObject : public Memory {
public:
  virtual DeviceAddress argument(bool AsSurface) const = 0;
};

class GpuMemory : public GpuObject {
public:
  /// Throws Error, which says how much is free, where there is no room.
  GpuMemory(const Context &Gpu, std::size_t Bytes, std::size_t Guard);
  GpuMemory(const GpuMemory &) = delete;
  GpuMemory &operator=(const GpuMemory &) = delete;
  ~GpuMemory() override;

  void write(std::size_t Offset, std::span<const std::byte> From) override;
  void read(std::size_t Offset, std::span<std::byte> To) override;
  void copyFrom(const Memory &Other) override;

  DeviceAddress start() const { return Start; }
  /// Of the first byte after the guard.
  DeviceAddress address() const override { return Start + Guard; }
  /// Returns the bytes between the guards.
  std::size_t size() const { return Size - 2 * Guard; }
  DeviceAddress argument(bool) const override { return address(); }

private:
  const Context &Gpu;
  DeviceAddress Start = 0;
  std::size_t Size, Guard;
};

/// A Binary on the GPU. Code outlives this.
class Module {
public:
  Module(const Context &Gpu, const Binary &Code);

  void setSymbol(const std::string &Name, std::span<const std::byte> Bytes);
  /// Does all that has to come before a launch of this shape.
  void prepare(const Geometry &Shape);
  /// Queues a launch and does not wait. Each of Parameters points to a value.
  void enqueue(const Geometry &Shape, std::span<void *> Parameters,
               void *Stream = nullptr) const;

private:
  void allowLargeClusters();

  const Context &Gpu;
  const Binary &Code;
  Handle Loaded;
  void *Function = nullptr;
  int MaxThreads = 0;
  std::size_t AllowedShared = 0;
};

} // namespace pragmatune

#endif

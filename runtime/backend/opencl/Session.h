#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_SESSION_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_SESSION_H

#include "runtime/backend/Backend.h"
#include "runtime/backend/opencl/Api.h"

namespace pragmatune {

template <typename T>
using ClHandle = std::unique_ptr<std::remove_pointer_t<T>, cl_int (*)(T)>;

/// Outcome is the variant's where Code is an error.
void require(cl_int Code, std::string_view Call, Status Outcome);

/// The context and queue, which memory and kernels share.
struct Session {
  /// The context is Given, or else a new one.
  Session(cl_device_id Id, bool IsCpu, DeviceOptions Options,
          cl_context Given = nullptr);

  ClHandle<cl_mem> createBuffer(std::size_t Bytes) const;
  void copy(cl_mem From, cl_mem To, std::size_t Offset,
            std::size_t Bytes) const;
  /// Starts a kernel whose arguments are set. Event may be null.
  void enqueue(cl_command_queue On, cl_kernel Entry, const Geometry &Shape,
               cl_event *Event) const;

  /// Displaces the cache's contents by copying within a larger buffer.
  void flushCache();
  /// The time on the device of a command in Queue that has ended.
  double millisecondsOf(cl_event Event) const;

  const OpenCLApi &Api = opencl();
  cl_device_id Id;
  bool IsCpu;
  DeviceOptions Options;
  ClHandle<cl_context> Context{nullptr, Api.ReleaseContext};
  ClHandle<cl_command_queue> Queue{nullptr, Api.ReleaseCommandQueue};
  ClHandle<cl_mem> Filler{nullptr, Api.ReleaseMemObject};
};

class OpenCLObject : public Memory {
public:
  /// What a kernel gets.
  virtual cl_mem visible() const = 0;
};

} // namespace pragmatune

#endif

// Launches a kernel from an application, and tunes it meanwhile. See
// docs/online.md.
//
// This header is C++17, so that it can stand in a CUDA or HIP file.

#ifndef PRAGMATUNE_ONLINE_H
#define PRAGMATUNE_ONLINE_H

#include <pragmatune/Plan.h>

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct _cl_command_queue;
struct CUstream_st;
struct ihipStream_t;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace pragmatune {

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) ||                             \
    defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
constexpr bool HasPerThreadStreams = true;
#else
constexpr bool HasPerThreadStreams = false;
#endif

/// One kernel, as `pragmatune plans` writes it. Its members are not for
/// applications to use.
struct OnlinePlan {
  /// The default configuration, for a machine that has no compiler.
  struct Prebuilt {
    std::string Architecture, Binary;
  };

  Plan Kernels;
  std::size_t Launch = 0;
  /// The text of FILE.tuned.toml.
  std::string Tuned;
  std::vector<Prebuilt> Defaults;
};

struct OnlineOptions {
  /// The most of the application's time that tuning may take, from 0 to 1.
  double Share = 0.1;
  /// How many calls this run will make. 0 stands for unknown.
  std::uint64_t ExpectedCalls = 0;
  /// The folder in which results are kept.
  std::string Store = ".pragmatune";
};

/// Any number of threads may call one. Destroy it before the contexts that it
/// was called in. What keeps a call from launching is thrown as
/// std::runtime_error.
class OnlineKernel {
public:
  /// A cl_command_queue, a cudaStream_t or a hipStream_t.
  class Queue {
  public:
    Queue(_cl_command_queue *Given) : Raw(Given), Of(OpenCL) {}
    /// A null stream is the default one that the caller is compiled for.
    Queue(CUstream_st *Given, bool PerThread = HasPerThreadStreams)
        : Raw(orDefault(Given, PerThread)), Of(Cuda) {}
    Queue(ihipStream_t *Given, bool PerThread = HasPerThreadStreams)
        : Raw(orDefault(Given, PerThread)), Of(Hip) {}

  private:
    friend OnlineKernel;
    static void *orDefault(void *Stream, bool PerThread) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): both vendors' handle for it.
      return !Stream && PerThread ? reinterpret_cast<void *>(2) : Stream;
    }

    void *Raw;
    enum { OpenCL, Cuda, Hip } Of;
  };

  explicit OnlineKernel(OnlinePlan Kernel, OnlineOptions Options = {});
  OnlineKernel(OnlineKernel &&) noexcept;
  OnlineKernel &operator=(OnlineKernel &&) noexcept;
  ~OnlineKernel();

  /// Queues a launch. First come the problem sizes that the kernel does not
  /// take, and then its parameters, less `__local` pointers and values that
  /// follow a tunable.
  template <typename... Ts> void operator()(Queue On, const Ts &...Arguments) {
    const std::array<Passed, sizeof...(Ts)> All{pass(Arguments)...};
    launch(On, All.data(), All.size());
  }

  /// Whether tuning has ended at the problem size of the latest call.
  bool settled() const;

  /// The best that is known at that size, as in "BLOCK=64 ITEMS=2".
  std::string configuration() const;

private:
  friend class ArgumentBinder;
  struct State;

  struct Passed {
    enum Kind { Signed, Unsigned, Real, Pointer, Other };
    const void *Value;
    std::size_t Size;
    Kind Of;
  };

  template <typename T> static Passed pass(const T &Value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T>,
                  "a kernel takes numbers, plain structs and device buffers");
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer is passed itself.
    return {static_cast<const void *>(&Value), sizeof(T),
            std::is_floating_point_v<T> ? Passed::Real
            : std::is_signed_v<T>       ? Passed::Signed
            : std::is_unsigned_v<T>     ? Passed::Unsigned
            : std::is_pointer_v<T>      ? Passed::Pointer
                                        : Passed::Other};
  }

  static Passed pass(std::nullptr_t) {
    static const void *const Null = nullptr;
    return pass(Null);
  }

  void launch(Queue On, const Passed *Arguments, std::size_t Count);

  std::unique_ptr<State> Inside;
};

} // namespace pragmatune

#endif

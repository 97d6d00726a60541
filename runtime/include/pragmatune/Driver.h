// What the function of a `driver` clause works with. See docs/drivers.md.
//
// This header is C++17, so that it can stand in a CUDA or HIP file.

#ifndef PRAGMATUNE_DRIVER_H
#define PRAGMATUNE_DRIVER_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace pragmatune {

/// Names device memory until the driver function returns. Copies name the same.
template <typename T> class Buffer {
public:
  std::size_t size() const { return Count; }

private:
  friend class Driver;
  Buffer(std::size_t Id, std::size_t Count) : Id(Id), Count(Count) {}

  std::size_t Id, Count;
};

/// How a kernel reads an image. In OpenCL, pass one for a `sampler_t`.
struct Sampling {
  enum Edge { Clamp, Border, Wrap, Mirror };
  Edge Outside = Clamp;
  /// Interpolates between pixels.
  bool Linear = false;
  /// Coordinates run from 0 to 1. Wrap and Mirror need this.
  bool Normalized = false;
  /// Integers of 8 or 16 bits are read as reals up to 1.
  bool AsFraction = false;

  bool operator==(const Sampling &Other) const {
    return Outside == Other.Outside && Linear == Other.Linear &&
           Normalized == Other.Normalized && AsFraction == Other.AsFraction;
  }
};

/// One run of one configuration. A failure is thrown: let it pass.
class Driver {
public:
  /// A tunable, a problem size, or a name such as "device.warp_size".
  template <typename T = std::int64_t> T value(std::string_view Name) {
    static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>);
    if constexpr (std::is_floating_point_v<T>)
      return static_cast<T>(realValue(Name));
    else
      return static_cast<T>(integerValue(Name));
  }

  template <typename T> Buffer<T> buffer(const std::vector<T> &Contents) {
    return {addBuffer(describe(Contents)), Contents.size()};
  }

  /// Count poisoned elements, which a kernel has to write before they are read.
  template <typename T> Buffer<T> buffer(std::size_t Count) {
    return {addBuffer(describe<T>(nullptr, Count)), Count};
  }

  /// For an image, a texture or a surface. Size has the width, and any height
  /// and depth. Contents has 1, 2 or 4 numbers for each pixel.
  template <typename T>
  Buffer<T> image(const std::vector<T> &Contents,
                  const std::vector<std::size_t> &Size,
                  const Sampling &Reads = {}) {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 4,
                  "an image holds floats, or integers of up to 32 bits");
    return {addImage(describe(Contents), Size, Reads), Contents.size()};
  }

  /// Where to open an input file, whose Name is relative to the annotated file.
  /// Write it as a literal: results then go stale when the file changes.
  virtual std::string path(std::string_view Name) = 0;

  /// Runs a kernel with the geometry of its clauses, and waits. The arguments
  /// are its parameters in order, less any `__local` pointers.
  template <typename... Ts>
  void launch(std::string_view Kernel, const Ts &...Arguments) {
    runKernel(Kernel, {pass(Arguments)...});
  }

  template <typename T> std::vector<T> read(Buffer<T> From) {
    std::vector<T> Contents(From.Count);
    readBuffer(From.Id, Contents.data());
    return Contents;
  }

  /// Output must now hold what it holds here in the default configuration.
  template <typename T> void compare(Buffer<T> Output) {
    compareBuffer(Output.Id, {});
  }

  /// Output must now hold the std::vector<T> that Answer() returns. That is
  /// called once for each problem, in the default configuration.
  template <typename T, typename Function>
  void compare(Buffer<T> Output, Function Answer) {
    static_assert(std::is_invocable_r_v<std::vector<T>, Function>,
                  "pass a function that returns the right std::vector");
    std::vector<T> Right;
    compareBuffer(Output.Id, [&] { return describe(Right = Answer()); });
  }

protected:
  /// Count objects of the host's.
  struct Objects {
    enum Kind { Signed, Unsigned, Real, Other };
    const void *First = nullptr;
    std::size_t Count = 0, Size = 0;
    Kind Of = Other;
  };
  /// With no Value.First and no Sampler, a buffer.
  struct Passed {
    Objects Value;
    std::size_t BufferId = 0;
    const Sampling *Sampler = nullptr;
  };

  ~Driver() = default;

private:
  virtual std::int64_t integerValue(std::string_view Name) = 0;
  virtual double realValue(std::string_view Name) = 0;
  virtual std::size_t addBuffer(const Objects &Contents) = 0;
  virtual std::size_t addImage(const Objects &Contents,
                               const std::vector<std::size_t> &Size,
                               const Sampling &Reads) = 0;
  virtual void runKernel(std::string_view Name,
                         const std::vector<Passed> &Arguments) = 0;
  virtual void readBuffer(std::size_t Id, void *To) = 0;
  virtual void compareBuffer(std::size_t Id,
                             const std::function<Objects()> &Answer) = 0;

  template <typename T>
  static Objects describe(const T *First, std::size_t Count) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                  "a kernel takes numbers, plain structs and Buffers");
    return {First, Count, sizeof(T),
            std::is_floating_point_v<T> ? Objects::Real
            : std::is_signed_v<T>       ? Objects::Signed
            : std::is_unsigned_v<T>     ? Objects::Unsigned
                                        : Objects::Other};
  }
  template <typename T> static Objects describe(const std::vector<T> &All) {
    return describe(All.data(), All.size());
  }
  template <typename T> static Passed pass(const T &Value) {
    return {describe(&Value, 1)};
  }
  static Passed pass(const Sampling &Sampler) { return {{}, 0, &Sampler}; }
  template <typename T> static Passed pass(const Buffer<T> &Memory) {
    return {{}, Memory.Id};
  }
};

} // namespace pragmatune

#endif

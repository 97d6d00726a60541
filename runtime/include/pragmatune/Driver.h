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
#include <utility>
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

/// How the tensor memory accelerator of `sm_90` and later sees a buffer.
struct TensorLayout {
  /// The elements in each of up to five dimensions, the innermost first.
  std::vector<std::size_t> Size;
  /// The same for the tile that one instruction copies.
  std::vector<std::size_t> Box;
  /// The stride of each dimension but the first. Without them it is packed.
  std::vector<std::size_t> RowBytes = {};
  /// 0, 32, 64 or 128.
  unsigned SwizzleBytes = 0;
  /// 0, 64, 128 or 256.
  unsigned L2PromotionBytes = 0;
  /// What a buffer of 16-bit integers holds the bits of.
  enum Element { AsBuffer, Half, BFloat16 } Holds = AsBuffer;
  /// A kernel stores through the map. That is implied for a poisoned buffer.
  bool Written = false;
};

/// Stands for a `CUtensorMap`, or for a pointer to one.
class TensorMap {
  friend class Driver;
  TensorMap(std::size_t Id, TensorLayout Layout)
      : Id(Id), Layout(std::move(Layout)) {}

  std::size_t Id;
  TensorLayout Layout;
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

  template <typename T>
  TensorMap tensorMap(Buffer<T> Data, const TensorLayout &Layout) {
    static_assert(std::is_arithmetic_v<T>, "a tensor holds numbers");
    return {Data.Id, Layout};
  }

  /// Returns the buffer's address on the device, for a struct that a kernel
  /// gets. Every later launch may write the buffer. OpenCL has no addresses.
  template <typename T> T *pointer(Buffer<T> Data) {
    return static_cast<T *>(addressOf(Data.Id));
  }

  /// Where to open an input file, whose Name is relative to the annotated file.
  /// Write it as a literal: results then go stale when the file changes.
  virtual std::string path(std::string_view Name) = 0;

  /// Runs a kernel with the geometry of its clauses, and waits. The arguments
  /// are its parameters in order, less any `__local` pointers. Those at the end
  /// that have default arguments may be left out.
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

  /// Requires a number that the host has worked out, such as the total of some
  /// partial sums, to be Wanted. Reals get the tolerance of the first kernel.
  template <typename T, typename U>
  void expect(const T &Actual, const U &Wanted) {
    using Common = std::conditional_t<std::is_floating_point_v<T>, T,
                                      std::common_type_t<T, U>>;
    expect(std::vector<Common>{static_cast<Common>(Actual)},
           std::vector<Common>{static_cast<Common>(Wanted)});
  }

  template <typename T>
  void expect(const std::vector<T> &Actual, const std::vector<T> &Wanted) {
    static_assert(std::is_arithmetic_v<T>, "expect compares numbers");
    if constexpr (std::is_same_v<T, bool>)
      expect(std::vector<int>(Actual.begin(), Actual.end()),
             std::vector<int>(Wanted.begin(), Wanted.end()));
    else
      expectEqual(describe(Actual), describe(Wanted));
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
    /// The buffer is passed through a tensor map.
    const TensorLayout *Tensor = nullptr;
    bool IsNull = false;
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
  virtual void *addressOf(std::size_t Id) = 0;
  virtual void expectEqual(const Objects &Actual, const Objects &Wanted) = 0;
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
  static Passed pass(std::nullptr_t) { return {{}, 0, nullptr, nullptr, true}; }
  static Passed pass(const TensorMap &Map) {
    return {{}, Map.Id, nullptr, &Map.Layout};
  }
  template <typename T> static Passed pass(const Buffer<T> &Memory) {
    return {{}, Memory.Id};
  }
};

} // namespace pragmatune

#endif

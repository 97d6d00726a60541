#include "runtime/backend/gpu/Image.h"

#include "runtime/measure/Elements.h"

#include <bit>

namespace pragmatune {
namespace {

using Triple = std::array<std::size_t, 3>;

/// CUDA_ARRAY3D_DESCRIPTOR and HIP_ARRAY3D_DESCRIPTOR.
struct ArrayDescription {
  Triple Size;
  unsigned Format, Channels, Flags;
};

/// CUDA_RESOURCE_DESC, HIP_RESOURCE_DESC and hipResourceDesc, for an array.
struct ResourceDescription {
  int Kind = 0;
  void *Array = nullptr;
  std::array<int, 32> Rest{};
};

/// CUDA_TEXTURE_DESC and HIP_TEXTURE_DESC.
struct TextureDescription {
  std::array<int, 3> Outside;
  int Filter;
  unsigned Flags;
  std::array<int, 21> Rest{};
};

/// CUDA_MEMCPY3D.
struct CudaCopy {
  struct End {
    std::array<std::size_t, 4> Position{};
    int Kind = 0;
    const void *Host = nullptr;
    DeviceAddress Device = 0;
    void *Array = nullptr, *Reserved = nullptr;
    std::size_t Pitch = 0, Height = 0;
  } From, To;
  Triple BytesRowsSlices;
};

/// hipMemcpy3DParms. HIP's like of CUDA_MEMCPY3D changed its layout in ROCm 6.
struct HipCopy {
  struct End {
    void *Array = nullptr;
    Triple Position{};
    const void *Host = nullptr;
    std::size_t Pitch = 0, Width = 0, Height = 0;
  } From, To;
  Triple Pixels;
  int Direction;
};

unsigned formatOf(Scalar Kind) {
  return isReal(Kind)
             ? 0x20
             : (isSigned(Kind) ? 8 : 1) + std::countr_zero(sizeOf(Kind));
}

class GpuImage : public GpuObject {
public:
  GpuImage(const Context &Gpu, const ImageFormat &Format)
      : Gpu(Gpu), Format(Format) {
    constexpr unsigned ForSurfaces = 2;
    const ArrayDescription Wanted{Format.Size, formatOf(Format.Kind),
                                  static_cast<unsigned>(Format.Channels),
                                  ForSurfaces};
    void *Raw = nullptr;
    Gpu.checkVariant(
        Gpu.Api.lookUp<int(void **, const void *)>(
            "cuArray3DCreate_v2", "hipArray3DCreate")(&Raw, &Wanted),
        "create an image");
    Array = Handle(
        Raw, Gpu.Api.lookUp<int(void *)>("cuArrayDestroy", "hipArrayDestroy"));
  }

  void write(std::size_t, std::span<const std::byte> From) override {
    copy(Array.get(), nullptr, nullptr, From.data());
  }
  void read(std::size_t, std::span<std::byte> To) override {
    copy(nullptr, To.data(), Array.get(), nullptr);
  }
  void copyFrom(const Memory &Other) override {
    copy(Array.get(), nullptr, static_cast<const GpuImage &>(Other).Array.get(),
         nullptr);
  }

  DeviceAddress argument(bool AsSurface) const override {
    Handle &Object = AsSurface ? Surface : Texture;
    if (!Object)
      Object = AsSurface ? createSurface() : createTexture();
    return std::bit_cast<DeviceAddress>(Object.get());
  }

private:
  Handle createSurface() const {
    const ResourceDescription Resource{.Array = Array.get()};
    void *Raw = nullptr;
    Gpu.checkVariant(
        Gpu.Api.lookUp<int(void **, const void *)>(
            "cuSurfObjectCreate", "hipCreateSurfaceObject",
            "_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc")(
            &Raw, &Resource),
        "create a surface");
    return {Raw, Gpu.Api.lookUp<int(void *)>(
                     "cuSurfObjectDestroy", "hipDestroySurfaceObject",
                     "_Z23hipDestroySurfaceObjectP13__hip_surface")};
  }

  Handle createTexture() const {
    // In the order of Sampling::Edge.
    constexpr std::array AddressModes{1, 3, 0, 2};
    constexpr unsigned AsInteger = 1, Normalized = 2;
    const Sampling &Reads = Format.Reads;
    const int Mode = AddressModes.at(Reads.Outside);
    const ResourceDescription Resource{.Array = Array.get()};
    const TextureDescription Wanted{{Mode, Mode, Mode},
                                    Reads.Linear,
                                    (Reads.AsFraction ? 0 : AsInteger) |
                                        (Reads.Normalized ? Normalized : 0)};
    void *Raw = nullptr;
    Gpu.checkVariant(
        Gpu.Api.lookUp<int(void **, const void *, const void *, const void *)>(
            "cuTexObjectCreate", "hipTexObjectCreate")(&Raw, &Resource, &Wanted,
                                                       nullptr),
        "create a texture");
    return {Raw, Gpu.Api.lookUp<int(void *)>("cuTexObjectDestroy",
                                             "hipTexObjectDestroy")};
  }

  /// Each end is an array, or else memory of the host's.
  void copy(void *ToArray, const void *ToHost, void *FromArray,
            const void *FromHost) const {
    const auto [Width, Height, Depth] = Format.extent();
    const std::size_t Pitch = Width * Format.Channels * sizeOf(Format.Kind);
    const auto Call = [&](const auto &Order) {
      Gpu.check(Gpu.Api.lookUp<int(const void *)>("cuMemcpy3D_v2",
                                                  "hipMemcpy3D")(&Order),
                "copy an image");
    };
    constexpr int OnHost = 1, InArray = 3, ToGpu = 1, FromGpu = 2, OnGpu = 3;
    const auto CudaEnd = [&](void *Array, const void *Host) {
      return CudaCopy::End{.Kind = Array ? InArray : OnHost,
                           .Host = Host,
                           .Array = Array,
                           .Pitch = Pitch,
                           .Height = Format.extent()[1]};
    };
    const auto HipEnd = [&](void *Array, const void *Host) {
      return Array ? HipCopy::End{Array}
                   : HipCopy::End{.Host = Host,
                                  .Pitch = Pitch,
                                  .Width = Format.Size[0],
                                  .Height = Format.extent()[1]};
    };
    if (Gpu.Api.Maker == Vendor::Nvidia)
      Call(CudaCopy{CudaEnd(FromArray, FromHost),
                    CudaEnd(ToArray, ToHost),
                    {Pitch, Height, Depth}});
    else
      Call(HipCopy{HipEnd(FromArray, FromHost),
                   HipEnd(ToArray, ToHost),
                   {Width, Height, Depth},
                   FromHost ? ToGpu
                   : ToHost ? FromGpu
                            : OnGpu});
  }

  const Context &Gpu;
  ImageFormat Format;
  Handle Array;
  mutable Handle Texture, Surface;
};

} // namespace

std::unique_ptr<GpuObject> createImage(const Context &Gpu,
                                       const ImageFormat &Format) {
  return std::make_unique<GpuImage>(Gpu, Format);
}

} // namespace pragmatune

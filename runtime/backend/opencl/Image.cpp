#include "runtime/backend/opencl/Image.h"

#include "runtime/measure/Elements.h"

#include <bit>

namespace pragmatune {
namespace {

cl_channel_type channelType(const ImageFormat &Format) {
  if (isReal(Format.Kind))
    return CL_FLOAT;
  const bool Signed = isSigned(Format.Kind);
  // Those of 16 and 32 bits follow that of 8.
  return (Format.Reads.AsFraction
              ? (Signed ? CL_SNORM_INT8 : CL_UNORM_INT8)
              : (Signed ? CL_SIGNED_INT8 : CL_UNSIGNED_INT8)) +
         std::countr_zero(sizeOf(Format.Kind));
}

class OpenCLImage : public OpenCLObject {
public:
  OpenCLImage(const Session &S, const ImageFormat &Format)
      : S(S), Region(Format.extent()) {
    const cl_image_format Pixel{cl_channel_order(Format.Channels == 1 ? CL_R
                                                 : Format.Channels == 2
                                                     ? CL_RG
                                                     : CL_RGBA),
                                channelType(Format)};
    cl_image_desc Shape{};
    Shape.image_type = Format.Size[2]   ? CL_MEM_OBJECT_IMAGE3D
                       : Format.Size[1] ? CL_MEM_OBJECT_IMAGE2D
                                        : CL_MEM_OBJECT_IMAGE1D;
    Shape.image_width = Format.Size[0];
    Shape.image_height = Format.Size[1];
    Shape.image_depth = Format.Size[2];
    cl_int Code = 0;
    Image.reset(S.Api.CreateImage(S.Context.get(), CL_MEM_READ_WRITE, &Pixel,
                                  &Shape, nullptr, &Code));
    require(Code, "clCreateImage", Status::LaunchFailed);
  }

  void write(std::size_t, std::span<const std::byte> From) override {
    require(S.Api.EnqueueWriteImage(S.Queue.get(), Image.get(), CL_TRUE,
                                    Origin.data(), Region.data(), 0, 0,
                                    From.data(), 0, nullptr, nullptr),
            "clEnqueueWriteImage", Status::LaunchFailed);
  }
  void read(std::size_t, std::span<std::byte> To) override {
    require(S.Api.EnqueueReadImage(S.Queue.get(), Image.get(), CL_TRUE,
                                   Origin.data(), Region.data(), 0, 0,
                                   To.data(), 0, nullptr, nullptr),
            "clEnqueueReadImage", Status::Crashed);
  }
  void copyFrom(const Memory &Other) override {
    require(S.Api.EnqueueCopyImage(
                S.Queue.get(),
                static_cast<const OpenCLImage &>(Other).visible(), Image.get(),
                Origin.data(), Origin.data(), Region.data(), 0, nullptr,
                nullptr),
            "clEnqueueCopyImage", Status::LaunchFailed);
    require(S.Api.Finish(S.Queue.get()), "clFinish", Status::Crashed);
  }
  cl_mem visible() const override { return Image.get(); }

private:
  const Session &S;
  std::array<std::size_t, 3> Origin{}, Region;
  ClHandle<cl_mem> Image{nullptr, S.Api.ReleaseMemObject};
};

} // namespace

std::unique_ptr<OpenCLObject> createImage(const Session &S,
                                          const ImageFormat &Format) {
  return std::make_unique<OpenCLImage>(S, Format);
}

ClHandle<cl_sampler> createSampler(const Session &S, const Sampling &Reads) {
  // In the order of Sampling::Edge.
  constexpr std::array Modes{CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                             CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};
  cl_int Code = 0;
  ClHandle<cl_sampler> Sampler(
      S.Api.CreateSampler(
          S.Context.get(), Reads.Normalized, Modes.at(Reads.Outside),
          Reads.Linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &Code),
      S.Api.ReleaseSampler);
  require(Code, "clCreateSampler", Status::LaunchFailed);
  return Sampler;
}

} // namespace pragmatune

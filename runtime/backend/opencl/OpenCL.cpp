#include "runtime/backend/opencl/OpenCL.h"

#include "runtime/backend/opencl/Device.h"
#include "runtime/support/Text.h"

#include <CL/cl_ext.h>

#include <algorithm>

namespace pragmatune {

namespace {

/// CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD.
constexpr cl_device_info MaxGroupSizeAmd = 0x4031;
/// OpenCL 3.0's CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE.
constexpr cl_device_info PreferredMultiple = 0x1067;

std::vector<cl_device_id> allDevices() {
  const OpenCLApi &Api = opencl();
  cl_uint Count = 0;
  const cl_int Code = Api.GetPlatformIDs(0, nullptr, &Count);
  if (Code == CL_PLATFORM_NOT_FOUND_KHR || (Code == CL_SUCCESS && Count == 0))
    fail("no OpenCL driver is installed; PoCL (pocl-opencl-icd) runs on any "
         "CPU");
  checkOpenCL(Code, "clGetPlatformIDs");
  std::vector<cl_platform_id> Platforms(Count);
  checkOpenCL(Api.GetPlatformIDs(Count, Platforms.data(), nullptr),
              "clGetPlatformIDs");

  std::vector<cl_device_id> Devices;
  for (cl_platform_id Platform : Platforms) {
    // A driver whose hardware is absent must not hide the others.
    if (Api.GetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &Count) !=
            CL_SUCCESS ||
        Count == 0)
      continue;
    Devices.resize(Devices.size() + Count);
    checkOpenCL(Api.GetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, Count,
                                 &*(Devices.end() - Count), nullptr),
                "clGetDeviceIDs");
  }
  if (Devices.empty())
    fail("no OpenCL driver has a device");
  return Devices;
}

template <typename T> T property(cl_device_id Id, cl_device_info What) {
  return query<T>(opencl().GetDeviceInfo, "clGetDeviceInfo", Id, What);
}

std::string textProperty(cl_device_id Id, cl_device_info What) {
  return queryText(opencl().GetDeviceInfo, "clGetDeviceInfo", Id, What);
}

/// OpenCL 1.2 has no notion of an architecture or a warp.
void addVendorFacts(cl_device_id Id, DeviceInfo &Info) {
  const std::string Extensions = textProperty(Id, CL_DEVICE_EXTENSIONS);
  Info.Extensions = split(Extensions, ' ');
  std::erase(Info.Extensions, "");
  if (Extensions.find("cl_nv_device_attribute_query") != Extensions.npos) {
    Info.Architecture = fmt::format(
        "sm_{}{}", property<cl_uint>(Id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
        property<cl_uint>(Id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    Info.WarpSize = property<cl_uint>(Id, CL_DEVICE_WARP_SIZE_NV);
  } else if (!Info.IsCpu && Info.Name.starts_with("gfx") &&
             Extensions.find("cl_amd_device_attribute_query") !=
                 Extensions.npos) {
    Info.Architecture = Info.Name.substr(0, Info.Name.find(':'));
    Info.WarpSize = property<cl_uint>(Id, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    // The usual query gives the size that AMD prefers. A kernel may ask for
    // more with reqd_work_group_size.
    if (std::size_t Most = 0;
        opencl().GetDeviceInfo(Id, MaxGroupSizeAmd, sizeof Most, &Most,
                               nullptr) == CL_SUCCESS)
      Info.MaxThreadsPerBlock =
          std::max<std::int64_t>(Info.MaxThreadsPerBlock, Most);
    if (std::string Board = textProperty(Id, CL_DEVICE_BOARD_NAME_AMD);
        !Board.empty())
      Info.Name = std::move(Board);
  } else if (std::size_t Multiple = 0;
             opencl().GetDeviceInfo(Id, PreferredMultiple, sizeof Multiple,
                                    &Multiple, nullptr) == CL_SUCCESS) {
    Info.WarpSize = std::max<std::int64_t>(Multiple, 1);
  }
}

DeviceInfo describeDevice(cl_device_id Id, std::size_t Index) {
  DeviceInfo Info{.Id = fmt::format("opencl:{}", Index),
                  .Name = textProperty(Id, CL_DEVICE_NAME),
                  .Driver = textProperty(Id, CL_DEVICE_VERSION) + ", driver " +
                            textProperty(Id, CL_DRIVER_VERSION),
                  .Languages = {Language::OpenCL}};
  Info.IsCpu =
      property<cl_device_type>(Id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
  Info.ComputeUnits = property<cl_uint>(Id, CL_DEVICE_MAX_COMPUTE_UNITS);
  Info.MaxThreadsPerBlock =
      property<std::size_t>(Id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  Info.SharedMemoryPerBlock = property<cl_ulong>(Id, CL_DEVICE_LOCAL_MEM_SIZE);
  Info.MemoryBytes = property<cl_ulong>(Id, CL_DEVICE_GLOBAL_MEM_SIZE);
  Info.MaxBufferBytes = property<cl_ulong>(Id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  // A device may have more than three dimensions.
  const auto Sizes =
      property<std::array<std::size_t, 16>>(Id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(Sizes.begin(), 3, Info.MaxBlock.begin());
  addVendorFacts(Id, Info);
  return Info;
}

std::vector<DeviceInfo> enumerate() {
  std::vector<DeviceInfo> Found;
  for (cl_device_id Id : allDevices())
    Found.push_back(describeDevice(Id, Found.size()));
  return Found;
}

std::unique_ptr<Device> openDevice(const DeviceInfo &Info,
                                   const DeviceOptions &Options) {
  if (!Options.Compiler.empty())
    fail("--compiler is for CUDA and HIP; an OpenCL driver has its own");
  const std::vector<cl_device_id> Devices = allDevices();
  const std::size_t Index = std::stoul(Info.Id.substr(Info.Id.find(':') + 1));
  if (Index >= Devices.size())
    fail("{} has disappeared", Info.Id);
  return openOpenCLDevice(Devices[Index], Info, Options);
}

} // namespace

DeviceInfo describeOpenCLDevice(cl_device_id Id) {
  const std::vector<cl_device_id> Devices = allDevices();
  const std::size_t Index = std::ranges::find(Devices, Id) - Devices.begin();
  DeviceInfo Info = describeDevice(Id, Index);
  if (Index == Devices.size())
    Info.Id.clear();
  return Info;
}

Backend openclBackend() { return {"opencl", enumerate, openDevice}; }

} // namespace pragmatune

#include "runtime/backend/opencl/Api.h"

#include "runtime/support/Error.h"

#include <map>

namespace pragmatune {

const OpenCLApi &opencl() {
  static const OpenCLApi Api;
  return Api;
}

std::string describeOpenCLError(cl_int Code, std::string_view Call) {
#define NAMED(Name)                                                            \
  {                                                                            \
    Name, #Name                                                                \
  }
  static const std::map<cl_int, std::string_view> Names = {
      NAMED(CL_DEVICE_NOT_AVAILABLE),
      NAMED(CL_COMPILER_NOT_AVAILABLE),
      NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      NAMED(CL_OUT_OF_RESOURCES),
      NAMED(CL_OUT_OF_HOST_MEMORY),
      NAMED(CL_BUILD_PROGRAM_FAILURE),
      NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      NAMED(CL_INVALID_VALUE),
      NAMED(CL_INVALID_COMMAND_QUEUE),
      NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      NAMED(CL_INVALID_IMAGE_SIZE),
      NAMED(CL_INVALID_MEM_OBJECT),
      NAMED(CL_INVALID_BINARY),
      NAMED(CL_INVALID_BUILD_OPTIONS),
      NAMED(CL_INVALID_KERNEL_NAME),
      NAMED(CL_INVALID_ARG_INDEX),
      NAMED(CL_INVALID_ARG_VALUE),
      NAMED(CL_INVALID_ARG_SIZE),
      NAMED(CL_INVALID_KERNEL_ARGS),
      NAMED(CL_INVALID_WORK_GROUP_SIZE),
      NAMED(CL_INVALID_WORK_ITEM_SIZE),
      NAMED(CL_INVALID_BUFFER_SIZE),
      NAMED(CL_INVALID_GLOBAL_WORK_SIZE)};
#undef NAMED
  const auto Found = Names.find(Code);
  return Found == Names.end() ? fmt::format("{} gave error {}", Call, Code)
                              : fmt::format("{} gave {}", Call, Found->second);
}

void checkOpenCL(cl_int Code, std::string_view Call) {
  if (Code != CL_SUCCESS)
    throw Error(describeOpenCLError(Code, Call));
}

} // namespace pragmatune

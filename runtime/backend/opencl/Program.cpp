#include "runtime/backend/opencl/Program.h"

namespace pragmatune {

static BuiltProgram build(const Session &S, ClHandle<cl_program> Program,
                          const std::string &Options) {
  const cl_int Code = S.Api.BuildProgram(Program.get(), 1, &S.Id,
                                         Options.c_str(), nullptr, nullptr);
  const std::string Log =
      queryText(S.Api.GetProgramBuildInfo, "clGetProgramBuildInfo",
                Program.get(), S.Id, CL_PROGRAM_BUILD_LOG);
  if (Code != CL_SUCCESS && !Log.empty())
    throw VariantFailure(Status::CompileFailed, Log);
  require(Code, "clBuildProgram", Status::CompileFailed);
  return {std::move(Program), Log};
}

std::string textOf(const Source &Code) {
  std::string Text;
  for (const std::string &Flag : Code.Flags) {
    const std::size_t Equals = std::min(Flag.find('='), Flag.size());
    if (Flag.starts_with("-D"))
      Text += fmt::format("#define {} {}\n", Flag.substr(2, Equals - 2),
                          Equals < Flag.size() ? Flag.substr(Equals + 1) : "1");
    else if (Flag.starts_with("-U"))
      Text += fmt::format("#undef {}\n", Flag.substr(2));
  }
  return Text + Code.Text;
}

BuiltProgram buildProgram(const Session &S, const std::string &Text,
                          const std::vector<std::string> &Flags) {
  const char *Start = Text.data();
  const std::size_t Length = Text.size();
  cl_int Code = 0;
  ClHandle<cl_program> Program(
      S.Api.CreateProgramWithSource(S.Context.get(), 1, &Start, &Length, &Code),
      S.Api.ReleaseProgram);
  checkOpenCL(Code, "clCreateProgramWithSource");
  std::string Options;
  for (const std::string &Flag : Flags)
    if (Flag.starts_with("-cl-"))
      Options += Flag + ' ';
  return build(S, std::move(Program), Options);
}

BuiltProgram loadProgram(const Session &S, const std::string &Saved) {
  const std::size_t NameEnd = Saved.find('\n');
  const auto *Start =
      reinterpret_cast<const unsigned char *>(Saved.data()) + NameEnd + 1;
  const std::size_t Length = Saved.size() - NameEnd - 1;
  cl_int Code = 0;
  ClHandle<cl_program> Program(
      S.Api.CreateProgramWithBinary(S.Context.get(), 1, &S.Id, &Length, &Start,
                                    nullptr, &Code),
      S.Api.ReleaseProgram);
  require(Code, "clCreateProgramWithBinary", Status::CompileFailed);
  return build(S, std::move(Program), "");
}

} // namespace pragmatune

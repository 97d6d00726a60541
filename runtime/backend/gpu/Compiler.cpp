#include "runtime/backend/gpu/Compiler.h"

#include "runtime/backend/gpu/Flags.h"
#include "runtime/backend/gpu/HeaderShims.h"

#include <algorithm>
#include <regex>
#include <sstream>

namespace pragmatune {
namespace {

bool saysAny(const std::string &Log,
             std::initializer_list<std::string_view> Phrases) {
  return std::ranges::any_of(Phrases, [&](std::string_view Phrase) {
    return Log.find(Phrase) != std::string::npos;
  });
}

/// The source was understood, so another compiler would say the same.
bool isFinal(const std::string &Log) {
  return saysAny(Log, {"ptxas ", "local memory", "static assertion failed",
                       "static_assert failed", "#error directive"}) &&
         !saysAny(Log, {"is undefined", "has no member", "undeclared",
                        "no member named", "cannot open source"});
}

/// The log of a failure, less the statistics.
std::string explain(const std::string &Log) {
  std::string Message;
  std::istringstream Lines(Log);
  for (std::string Line; std::getline(Lines, Line);)
    if (!Line.empty() && !Line.starts_with("ptxas info") &&
        !saysAny(Line, {"bytes stack frame"}))
      Message += (Message.empty() ? "" : "\n") + Line;
  if (saysAny(Message, {"error", "fatal"}))
    return Message;
  // NVRTC logs no error for this one.
  if (std::smatch Match;
      std::regex_search(Log, Match, std::regex(R"( (\d{5,}) bytes smem)")))
    return fmt::format("error: the kernel declares too much shared memory ({} "
                       "bytes); past 48 KiB it has to be dynamic",
                       Match.str(1));
  return "error: the compiler failed and gave no reason\n" + Log;
}

} // namespace

bool synchronizesGrid(const std::string &Text) {
  if (!saysAny(Text, {"this_grid"}))
    return false;
  std::string Groups = R"((\w+::)*this_grid\s*\(\s*\))";
  const std::regex Named(
      R"(\b(\w+)\s*[={(]\s*(?:\w+::)*this_grid\b|\bgrid_group\b[\s&]*(\w+))");
  for (std::sregex_iterator Match(Text.begin(), Text.end(), Named), End;
       Match != End; ++Match)
    Groups += "|" + Match->str(1) + Match->str(2);
  return std::regex_search(
      Text, std::regex(fmt::format(R"(\b({0})\s*\.\s*(sync|barrier_arrive)\b|)"
                                   R"(\b(sync|synchronize)\s*\(\s*({0})\s*\))",
                                   Groups)));
}

Compiler::Compiler(Vendor Maker, std::string Target, const std::string &Choice,
                   int DriverVersion)
    : Maker(Maker), Target(std::move(Target)) {
  const bool Nvidia = Maker == Vendor::Nvidia;
  const bool OnlyAtRunTime = Choice == (Nvidia ? "nvrtc" : "hiprtc");
  if (!Choice.empty() && !OnlyAtRunTime) {
    Offline.emplace(Maker, Choice);
    return;
  }
  AtRunTime = RuntimeCompiler::find(Maker, DriverVersion);
  const char *Usual = Nvidia ? "nvcc" : "hipcc";
  if (!OnlyAtRunTime && !findProgram(Maker, Usual).empty())
    Offline.emplace(Maker, Usual);
  if (!AtRunTime && !Offline)
    throw Error(Nvidia ? "NVRTC, libnvrtc.so, was not found; install the CUDA "
                         "toolkit or set CUDA_HOME"
                       : "hiprtc, libhiprtc.so, was not found; install ROCm or "
                         "set ROCM_PATH");
  if (Nvidia && AtRunTime && DriverVersion &&
      AtRunTime->version() / 1000 > DriverVersion / 1000)
    fail("the NVIDIA driver is older than the toolkit: it runs CUDA "
         "{0}.{1}, and {2} needs CUDA {3}; update the driver, or set "
         "CUDA_HOME to a CUDA {0} toolkit",
         DriverVersion / 1000, DriverVersion % 1000 / 10, AtRunTime->describe(),
         AtRunTime->version() / 1000);
}

std::string Compiler::describe() const {
  return AtRunTime ? AtRunTime->describe() : Offline->name();
}

std::string Compiler::identity() const {
  return (AtRunTime ? AtRunTime->identity() : "") +
         (Offline ? Offline->identity() : "");
}

Attempt Compiler::attempt(const CompileJob &Job, const std::string &For) const {
  if (!AtRunTime)
    return Offline->compile(Job, For);
  Attempt First = AtRunTime->compile(Job, For);
  if (First.Succeeded || !Offline || isFinal(First.Code.Log))
    return First;
  Attempt Second = Offline->compile(Job, For);
  // The user's own compiler has the last word, unless it got no further than a
  // missing header or program.
  if (!Second.Succeeded &&
      saysAny(Second.Code.Log, {"No such file", "not found"}))
    Second.Code.Log = fmt::format("{}\n{} fails too:\n{}", First.Code.Log,
                                  Offline->name(), Second.Code.Log);
  return Second;
}

void Compiler::requireWorking(const CompileJob &Job, const std::string &For) {
  if (Working.contains(Job.Code.Flags))
    return;
  const Attempt Empty =
      attempt({.Dialect = Job.Dialect,
               .Code = {"empty.cu", "__global__ void pragmatune_empty() {}",
                        Job.Code.Flags},
               .Entry = "&pragmatune_empty"},
              For);
  if (!Empty.Succeeded)
    fail("{} cannot compile even an empty kernel for {}:\n{}", describe(), For,
         explain(Empty.Code.Log));
  Working.insert(Job.Code.Flags);
}

Binary Compiler::compile(const CompileJob &Job) {
  const bool Generic = Maker == Vendor::Nvidia && std::isdigit(Target.back());
  const std::string For =
      Generic ? Target + architectureSuffix(Job.Code.Flags, Target) : Target;
  Attempt Result = attempt(Job, For);
  // From sm_90 on, some instructions need the target for that GPU alone.
  if (!Result.Succeeded && Generic && std::stoi(Target.substr(3)) >= 90 &&
      saysAny(Result.Code.Log, {"not supported on .target"}))
    Result = attempt(Job, Target + "a");
  Binary &Code = Result.Code;
  if (!Result.Succeeded) {
    requireWorking(Job, For);
    throw VariantFailure(Status::CompileFailed, explain(Code.Log));
  }
  Working.insert(Job.Code.Flags);

  for (std::size_t Index = 0; Index <= Job.Symbols.size(); ++Index) {
    if (Maker == Vendor::Amd)
      Code.Names.push_back(codeObjectPointee(Code.Image, pointerName(Index)));
    if (Code.Names[Index].empty())
      throw VariantFailure(
          Status::CompileFailed,
          fmt::format("error: the compiled code does not export '{}'",
                      Index == 0 ? Job.Entry : Job.Symbols[Index - 1]));
  }
  Code.Symbols = Job.Symbols;
  Code.Usage = Maker == Vendor::Nvidia
                   ? ptxasResources(Code.Log, Code.Names[0])
                   : codeObjectResources(Code.Image, Code.Names[0]);
  Code.Cooperative = synchronizesGrid(Job.Code.Text);
  return std::move(Code);
}

} // namespace pragmatune

#include "runtime/backend/gpu/Compiler.h"

#include "runtime/backend/gpu/Dump.h"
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

Compiler::Compiler(Vendor Maker, std::string Target, const std::string &Choice,
                   int DriverVersion)
    : Maker(Maker), Target(std::move(Target)) {
  const bool Nvidia = Maker == Vendor::Nvidia;
  const bool OnlyAtRunTime = Choice == (Nvidia ? "nvrtc" : "hiprtc");
  if (!Choice.empty() && !OnlyAtRunTime) {
    Offline.emplace(Maker, Choice);
    return;
  }
  AtRunTime = RuntimeCompiler::find(Maker, DriverVersion, this->Target);
  const char *Usual = Nvidia ? "nvcc" : "hipcc";
  if (!OnlyAtRunTime && !findProgram(Maker, Usual).empty())
    Offline.emplace(Maker, Usual);
  if (!AtRunTime && !Offline)
    throw Error(RuntimeCompiler::whyNotFound(Maker));
  if (Nvidia && AtRunTime && DriverVersion &&
      AtRunTime->version() / 1000 > DriverVersion / 1000)
    fail("the NVIDIA driver is older than the toolkit: it runs CUDA "
         "{0}.{1}, and {2} needs CUDA {3}; update the driver, or set "
         "CUDA_HOME to a CUDA {0} toolkit",
         DriverVersion / 1000, DriverVersion % 1000 / 10, AtRunTime->describe(),
         AtRunTime->version() / 1000);
}

std::string Compiler::describe() const {
  return AtRunTime ? AtRunTime->describe() : Offline->describe();
}

std::string Compiler::describeShipping() const {
  return AtRunTime && Offline ? Offline->describe() : "";
}

std::string Compiler::identity() const {
  return (AtRunTime ? AtRunTime->identity() : "") +
         (Offline ? Offline->identity() : "") + dumpFolder();
}

Attempt Compiler::attempt(const CompileJob &Job, const std::string &For) const {
  if (!AtRunTime || (Job.AsShipped && Offline))
    return Offline->compile(Job, For);
  Attempt First = AtRunTime->compile(Job, For);
  // Some of the toolkit's headers insist on their own 64-bit types.
  if (!First.Succeeded &&
      saysAny(First.Code.Log,
              {"invalid redeclaration of type name", "typedef redefinition"})) {
    CompileJob Yielding = Job;
    Yielding.Code.Flags.emplace_back("-D__PRAGMATUNE_LONG_LONG");
    First = AtRunTime->compile(Yielding, For);
  }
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
    dumpAttempt(Job, Result);
    // The finals can do without the user's compiler.
    if (!Job.AsShipped)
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
  if (Maker == Vendor::Amd)
    Code.Cooperative = Job.SynchronizesGrid;
  dumpAttempt(Job, Result);
  return std::move(Code);
}

} // namespace pragmatune

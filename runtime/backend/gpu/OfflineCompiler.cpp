#include "runtime/backend/gpu/OfflineCompiler.h"

#include "runtime/backend/gpu/Flags.h"
#include "runtime/backend/gpu/HeaderShims.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"

#include <regex>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// A system's plain `clang` is often too old for its GPU toolkit.
fs::path findClang(Vendor Maker) {
  std::vector<std::string> Names;
  if (Maker == Vendor::Amd)
    Names.emplace_back("amdclang++");
  for (int Version = 30; Version >= 15; --Version)
    Names.push_back(fmt::format("clang++-{}", Version));
  Names.insert(Names.end(), {"clang++", "clang"});
  for (const std::string &Name : Names)
    if (fs::path Found = findProgram(Maker, Name); !Found.empty())
      return Found;
  return {};
}

/// Gives the name that Pointer holds in Ptx, and makes it hold none, so that
/// the kernel's address is not taken in what runs.
std::string takePointee(std::string &Ptx, const std::string &Pointer) {
  const std::size_t Name = Ptx.find(" " + Pointer + " = ");
  if (Name == std::string::npos)
    return "";
  const std::size_t Start = Name + 1 + Pointer.size();
  const std::string Value = Ptx.substr(Start, Ptx.find(';', Start) - Start);
  Ptx.erase(Start, Value.size());
  return std::regex_replace(Value, std::regex(R"(generic\(|[ =)])"), "");
}

void append(std::vector<std::string> &Command,
            const std::vector<std::string> &Words) {
  Command.insert(Command.end(), Words.begin(), Words.end());
}

} // namespace

OfflineCompiler::OfflineCompiler(Vendor Maker, const std::string &Choice)
    : Maker(Maker) {
  const bool Nvidia = Maker == Vendor::Nvidia;
  const std::string Name = fs::path(Choice).filename();
  auto Is = [&](const char *Kind) {
    return Name.find(Kind) != std::string::npos;
  };
  if (!Is(Nvidia ? "nvcc" : "hipcc") && !Is("clang"))
    fail("'{}' is no compiler for {}; use {} or clang", Choice,
         Nvidia ? "an NVIDIA GPU" : "an AMD GPU",
         Nvidia ? "nvrtc, nvcc" : "hiprtc, hipcc");
  IsNvcc = Is("nvcc");
  Program = Choice == "clang" ? findClang(Maker)
            : Choice == Name  ? findProgram(Maker, Name)
                              : fs::path(Choice);
  if (Program.empty())
    fail("the compiler '{}' was not found; add it to PATH or set {}", Choice,
         Nvidia ? "CUDA_HOME" : "ROCM_PATH");
}

std::string OfflineCompiler::identity() const {
  return Program.string() + runProgram({Program, "--version"}).Output;
}

std::string OfflineCompiler::describe() const {
  const std::string Said = runProgram({Program, "--version"}).Output;
  std::smatch Match;
  return std::regex_search(Said, Match,
                           std::regex(R"((?:, V|version:? )(\d+(\.\d+)+))"))
             ? name() + " " + Match.str(1)
             : name();
}

fs::path OfflineCompiler::ptxas() const {
  const fs::path Beside = Program.parent_path() / "ptxas";
  fs::path Found =
      IsNvcc && fs::exists(Beside) ? Beside : findProgram(Maker, "ptxas");
  if (Found.empty())
    fail("{} needs ptxas, which was not found; set CUDA_HOME", name());
  return Found;
}

std::vector<std::string>
OfflineCompiler::command(const CompileJob &Job,
                         const std::string &Target) const {
  std::vector<std::string> Command{Program};
  FlagStyle Style = FlagStyle::Nvcc;
  if (IsNvcc) {
    append(Command, {"-ptx", "-arch=" + Target, "--expt-relaxed-constexpr",
                     "--extended-lambda"});
  } else if (Maker == Vendor::Nvidia) {
    Style = FlagStyle::ClangCuda;
    const fs::path Root = fs::canonical(ptxas()).parent_path().parent_path();
    append(Command,
           {"-x", "cuda", "-S", "-O3", "--cuda-device-only",
            "--cuda-gpu-arch=" + Target, "-Wno-unknown-cuda-version",
            "--cuda-path=" + Root.string(), "-isystem", Root / "include/cccl"});
  } else {
    Style = FlagStyle::ClangHip;
    append(Command, {"-x", "hip", "-c", "-O3", "--cuda-device-only",
                     "--no-gpu-bundle-output", "--offload-arch=" + Target,
                     "-include", "hip/hip_runtime.h"});
  }
  append(Command, translateFlags(Job.Code.Flags, Style));
  return Command;
}

Attempt OfflineCompiler::compile(const CompileJob &Job,
                                 const std::string &Target) const {
  const TemporaryDirectory Folder;
  const fs::path Headers = Folder.path() / "include",
                 Input = Folder.path() / "variant.cu",
                 Output = Folder.path() / "variant.out";
  const Unit Source = withHeaderShims(Job, Maker, /*AtRunTime=*/false);
  for (const auto &[Name, Text] : Source.Headers) {
    createDirectories((Headers / Name).parent_path());
    replaceFile(Headers / Name, Text);
  }
  replaceFile(Input, withPointers(Source.Text, Job, Maker));

  Attempt Result{name()};
  auto Run = [&](const std::vector<std::string> &Command) {
    const ProgramResult Ended = runProgram(Command);
    Result.Code.Log += Ended.Output;
    if (Ended.Succeeded)
      Result.Code.Image = readFile(Output);
    return Result.Succeeded = Ended.Succeeded;
  };
  std::vector<std::string> Command = command(Job, Target);
  Command.insert(Command.begin() + 1, "-I" + Headers.string());
  append(Command, {Input, "-o", Output});
  if (!Run(Command) || Maker == Vendor::Amd)
    return Result;

  std::string &Ptx = Result.Code.Image;
  Result.Code.Cooperative = readsGridWorkspace(Ptx);
  for (std::size_t Index = 0; Index <= Job.Symbols.size(); ++Index)
    Result.Code.Names.push_back(takePointee(Ptx, pointerName(Index)));
  const fs::path Assembly = Folder.path() / "variant.ptx";
  replaceFile(Assembly, Ptx);
  Command = {ptxas(), "-v", "-arch=" + Target, Assembly, "-o", Output};
  append(Command, translateFlags(Job.Code.Flags, FlagStyle::Ptxas));
  Run(Command);
  return Result;
}

} // namespace pragmatune

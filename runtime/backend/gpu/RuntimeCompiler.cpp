#include "runtime/backend/gpu/RuntimeCompiler.h"

#include "runtime/backend/gpu/Flags.h"
#include "runtime/backend/gpu/HeaderShims.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace pragmatune {
namespace {

std::vector<const char *> cStrings(const std::vector<std::string> &Strings) {
  std::vector<const char *> Result(Strings.size());
  std::ranges::transform(Strings, Result.begin(), &std::string::c_str);
  return Result;
}

/// Returns lists of the library's names, of which the earlier are preferred.
std::vector<std::vector<std::string>> libraryNames(Vendor Maker,
                                                   int DriverVersion) {
  // Before ROCm 5.3 it was part of the runtime.
  if (Maker == Vendor::Amd)
    return {{"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5"},
            {"libamdhip64.so.5"}};
  // A driver runs the cubins of any toolkit up to its own major version.
  std::vector<std::string> Runnable, Newer;
  for (int Major = 14; Major >= 11; --Major)
    (DriverVersion && Major > DriverVersion / 1000 ? Newer : Runnable)
        .push_back(
            fmt::format("libnvrtc.so.{}{}", Major, Major == 11 ? ".2" : ""));
  return {Runnable, Newer};
}

/// Has NVRTC read the start of Input once for all that share it. It precompiles
/// nothing after a `#line`, so the includes are repeated in front.
void precompile(Unit &Input, std::vector<std::string> &Options) {
  static const TemporaryDirectory Root;
  // NVRTC would not notice that a header's text has changed.
  std::string Key =
      fmt::format("{}{}", Input.HeavyStart, fmt::join(Options, "\n"));
  for (const auto &[Name, Text] : Input.Headers)
    Key += Name + Text;
  const std::filesystem::path Folder = Root.path() / digest(Key);
  createDirectories(Folder);
  Input.Text.insert(0, Input.HeavyStart + "#pragma nv_hdrstop\n");
  Options.insert(Options.end(),
                 {"--pch", "--pch-dir=" + Folder.string(),
                  "--pch-messages=false", "--pch-verbose=false"});
}

} // namespace

template <typename... Ts>
int RuntimeCompiler::call(const char *Name, Ts... Arguments) const {
  const std::string Symbol =
      (Maker == Vendor::Nvidia ? "nvrtc" : "hiprtc") + std::string(Name);
  return Library.get<int(Ts...)>(Symbol.c_str())(Arguments...);
}

template <typename... Ts>
void RuntimeCompiler::must(const char *Name, Ts... Arguments) const {
  if (const int Status = call(Name, Arguments...))
    fail("{} failed in {} with status {}", describe(), Name, Status);
}

bool RuntimeCompiler::supports(const std::string &Target) const {
  if (!Target.starts_with("sm_"))
    return true;
  int Count = 0;
  must("GetNumSupportedArchs", &Count);
  std::vector<int> Known(Count);
  must("GetSupportedArchs", Known.data());
  return std::ranges::count(Known, std::stoi(Target.substr(3))) > 0;
}

std::optional<RuntimeCompiler>
RuntimeCompiler::find(Vendor Maker, int DriverVersion,
                      const std::string &Target) {
  for (const std::vector<std::string> &Names :
       libraryNames(Maker, DriverVersion)) {
    const std::optional<SharedLibrary> Library = findLibrary(Maker, Names);
    if (!Library && !loadFailure(Maker, Names).empty())
      break;
    if (!Library)
      continue;
    RuntimeCompiler Preferred(Maker, *Library);
    if (Preferred.supports(Target))
      return Preferred;
    // Each major release drops the oldest GPUs.
    for (const std::string &Name : Names)
      if (const std::optional<SharedLibrary> Other = findLibrary(Maker, {Name}))
        if (RuntimeCompiler Found(Maker, *Other); Found.supports(Target))
          return Found;
    return Preferred;
  }
  return std::nullopt;
}

std::string RuntimeCompiler::whyNotFound(Vendor Maker) {
  return (Maker == Vendor::Nvidia ? "NVRTC, libnvrtc.so, "
                                  : "hiprtc, libhiprtc.so, ") +
         whyNoLibrary(Maker, libraryNames(Maker, 0)[0]);
}

RuntimeCompiler::RuntimeCompiler(Vendor Maker, SharedLibrary Loaded)
    : Maker(Maker), Library(std::move(Loaded)),
      File(libraryFile(Library, Maker == Vendor::Nvidia ? "nvrtcVersion"
                                                        : "hiprtcVersion")) {
  if (Maker == Vendor::Amd)
    return;
  int Major = 0, Minor = 0;
  must("Version", &Major, &Minor);
  Version = Major * 1000 + Minor * 10;
  // NVRTC asks for this by name, which fails where the loader does not know the
  // folder, unless it is loaded already.
  findLibrary(Maker, {File.parent_path() /
                      fmt::format("libnvrtc-builtins.so.{}.{}", Major, Minor)});
}

std::string RuntimeCompiler::describe() const {
  // hiprtcVersion gives the version of the interface, not of the release.
  if (Maker == Vendor::Amd)
    return fmt::format("hiprtc in {}", File.filename().string());
  return fmt::format("NVRTC {}.{}", Version / 1000, Version % 1000 / 10);
}

std::string RuntimeCompiler::identity() const {
  std::error_code Unreadable;
  return fmt::format(
      "{} {} {}", describe(), File.string(),
      last_write_time(File, Unreadable).time_since_epoch().count());
}

std::string RuntimeCompiler::fetch(void *Program,
                                   const std::string &What) const {
  std::size_t Size = 0;
  must(("Get" + What + "Size").c_str(), Program, &Size);
  std::string Bytes(Size, '\0');
  if (Size > 0)
    must(("Get" + What).c_str(), Program, Bytes.data());
  return Bytes;
}

std::vector<std::string>
RuntimeCompiler::options(const CompileJob &Job,
                         const std::string &Target) const {
  if (Maker == Vendor::Amd) {
    std::vector<std::string> Options =
        translateFlags(Job.Code.Flags, FlagStyle::ClangHip);
    // The oldest takes the newer spelling, and builds for another GPU.
    const bool Oldest = File.filename().string().starts_with("libamdhip64");
    Options.push_back((Oldest ? "--gpu-architecture=" : "--offload-arch=") +
                      Target);
    return Options;
  }
  std::vector<std::string> Options =
      translateFlags(Job.Code.Flags, FlagStyle::Nvrtc);
  Options.insert(Options.end(),
                 {"--gpu-architecture=" + Target, "--ptxas-options=-v",
                  "--device-as-default-execution-space"});
  // With its cache NVRTC starts the driver, and logs no resources on a hit.
  if (Version >= 12090)
    Options.emplace_back("--no-cache");
  if (Version >= 11050)
    Options.emplace_back("--device-int128");
  for (const std::filesystem::path &Folder : cudaIncludeFolders(File))
    Options.push_back("-I" + Folder.string());
  return Options;
}

Attempt RuntimeCompiler::compile(const CompileJob &Job,
                                 const std::string &Target) const {
  Unit Input = withHeaderShims(Job, Maker, /*AtRunTime=*/true);
  std::vector<std::string> Options = options(Job, Target);
  if (Version >= 12080 && !Input.HeavyStart.empty())
    precompile(Input, Options);
  // hiprtc's name expressions cannot pick an overload, or see into an unnamed
  // namespace.
  std::vector<std::string> Expressions;
  if (Maker == Vendor::Amd) {
    Input.Text = withPointers(std::move(Input.Text), Job, Maker);
  } else {
    Expressions.push_back(Job.Entry);
    for (const std::string &Symbol : Job.Symbols)
      Expressions.push_back("&" + Symbol);
  }

  std::vector<const char *> Names, Texts;
  for (const auto &[Name, Text] : Input.Headers) {
    Names.push_back(Name.c_str());
    Texts.push_back(Text.c_str());
  }
  void *Handle = nullptr;
  must("CreateProgram", &Handle, Input.Text.c_str(), "variant.cu",
       static_cast<int>(Names.size()), Texts.data(), Names.data());
  auto Destroy = [this](void *Doomed) { call("DestroyProgram", &Doomed); };
  const std::unique_ptr<void, decltype(Destroy)> Program(Handle, Destroy);
  for (const std::string &Expression : Expressions)
    must("AddNameExpression", Handle, Expression.c_str());

  Attempt Result{describe()};
  Result.Succeeded =
      call("CompileProgram", Handle, static_cast<int>(Options.size()),
           cStrings(Options).data()) == 0;
  Result.Code.Log = fetch(Handle, "ProgramLog");
  std::erase(Result.Code.Log, '\0');
  if (!Result.Succeeded)
    return Result;
  Result.Code.Image = fetch(Handle, Maker == Vendor::Nvidia ? "CUBIN" : "Code");
  if (Maker == Vendor::Nvidia)
    Result.Code.Cooperative = readsGridWorkspace(fetch(Handle, "PTX"));
  for (const std::string &Expression : Expressions) {
    const char *Lowered = nullptr;
    must("GetLoweredName", Handle, Expression.c_str(), &Lowered);
    Result.Code.Names.emplace_back(Lowered);
  }
  return Result;
}

} // namespace pragmatune

#include "tool/record/KernelSources.h"

#include "runtime/backend/cpu/Compiler.h"
#include "runtime/plan/LibraryHeaders.h"
#include "runtime/program/ProjectFiles.h"
#include "runtime/runner/BinaryCache.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"
#include "tool/Targets.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace pragmatune {

KernelSources::KernelSources(SourceOptions Given, bool IsOnCpu)
    : Named(std::move(Given)) {
  Named.Target = IsOnCpu ? targetOf({.Name = "cpu"}) : installedTarget();
}

/// Returns the named files, then those that mention the kernel, and then those
/// that may include it.
std::vector<std::string>
KernelSources::candidates(const KernelName &Kernel) const {
  constexpr std::size_t MostGuesses = 16;
  std::vector<std::string> Likely = Named.Files, Others;
  for (const auto &[Path, State] : listFiles(".")) {
    if (!isSourceName(Path) || Path.ends_with(".cl") || Path.ends_with('h') ||
        Path.ends_with(".hpp") || Path.find("CMakeFiles/") != Path.npos)
      continue;
    if (readFile(Path).find(Kernel.bare()) != std::string::npos)
      Likely.push_back(Path);
    else if (Others.size() < MostGuesses &&
             (Path.ends_with(".cu") || Path.ends_with(".hip")))
      Others.push_back(Path);
  }
  Likely.insert(Likely.end(), Others.begin(), Others.end());
  return Likely;
}

const KernelSource &KernelSources::find(const std::string &Symbol) {
  if (const auto Known = Found.find(Symbol); Known != Found.end())
    return Known->second;
  const KernelName Kernel = kernelNameOf(Symbol);
  std::set<std::filesystem::path> Tried;
  const auto TryAll = [&](const std::vector<std::string> &Files) {
    return std::ranges::any_of(Files, [&](const std::string &File) {
      SourceOptions One = Named;
      One.Files = {File};
      if (One.LanguageName.empty() && !File.ends_with(".cu") &&
          !File.ends_with(".hip"))
        One.LanguageName = "cuda";
      std::optional<KernelSource> Cut;
      try {
        if (Tried.insert(resolvePath(File)).second)
          Cut = findKernelSource(One.inputs()[0], Kernel);
      } catch (const Error &) {
        return false;
      }
      return Cut && Found.emplace(Symbol, std::move(*Cut)).second;
    });
  };
  if (!TryAll(Named.Files) && !TryAll(candidates(Kernel)))
    fail("no source here defines the kernel '{}'; name its file, and give its "
         "flags after --",
         Kernel.Name.substr(0, 200));
  return Found.at(Symbol);
}

std::string KernelSources::compile(const std::string &Symbol) {
  const KernelSource &Kernel = find(Symbol);
  const std::string Compiler = describeHostCompiler();
  // `optimize` runs a program many times, and most of its kernels stay alike.
  const std::string Key = digest(fmt::format(
      "record {} {:?} {:?} {} {:?} {:?} {:?} {} {}", PRAGMATUNE_VERSION,
      Compiler, environmentVariable("CXX"),
      libraryHeadersDigest(Kernel.Code, /*SystemToo=*/true), Kernel.Entry,
      Kernel.Code.Name, Kernel.Code.Text, Kernel.Code.Flags, Kernel.Variables));
  if (std::optional<std::string> Known = findBinary(Key))
    return std::move(*Known);
  std::string Image = compileForCpu({Language::CUDA, Kernel.Code, Kernel.Entry,
                                     Kernel.Variables},
                                    {.Compiler = Compiler})
                          .Image;
  keepBinary(Key, Image);
  return Image;
}

} // namespace pragmatune

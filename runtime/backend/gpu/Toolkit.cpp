#include "runtime/backend/gpu/Toolkit.h"

#include "runtime/support/Error.h"

#include <array>
#include <dlfcn.h>
#include <sstream>
#include <unistd.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path &Path) { return access(Path.c_str(), F_OK) == 0; }

bool isProgram(const fs::path &Path) {
  return access(Path.c_str(), X_OK) == 0 && fs::is_regular_file(Path);
}

fs::path searchPath(std::string_view Name) {
  const char *Variable = std::getenv("PATH");
  std::istringstream Folders(Variable ? Variable : "");
  for (std::string Folder; std::getline(Folders, Folder, ':');)
    if (isProgram(fs::path(Folder) / Name))
      return fs::path(Folder) / Name;
  return {};
}

std::vector<fs::path> namedRoots(Vendor Maker) {
  std::vector<fs::path> Roots;
  for (const char *Name : Maker == Vendor::Nvidia
                              ? std::array{"CUDA_HOME", "CUDA_PATH"}
                              : std::array{"ROCM_PATH", "HIP_PATH"})
    if (const char *Root = std::getenv(Name); Root && *Root)
      Roots.emplace_back(Root);
  return Roots;
}

std::vector<fs::path> usualRoots(Vendor Maker) {
  const bool Nvidia = Maker == Vendor::Nvidia;
  std::vector<fs::path> Roots;
  if (fs::path Compiler = searchPath(Nvidia ? "nvcc" : "hipcc");
      !Compiler.empty())
    Roots.push_back(fs::canonical(Compiler).parent_path().parent_path());
  Roots.emplace_back(Nvidia ? "/usr/local/cuda" : "/opt/rocm");
  return Roots;
}

void addLibraries(std::vector<std::string> &Candidates,
                  const std::vector<fs::path> &Roots,
                  const std::vector<std::string> &Names) {
  for (const fs::path &Root : Roots)
    for (const std::string &Name : Names)
      for (const char *Folder : {"lib64", "lib"})
        Candidates.push_back(Root / Folder / Name);
}

fs::path programBelow(const std::vector<fs::path> &Roots,
                      std::string_view Name) {
  for (const fs::path &Root : Roots)
    if (isProgram(Root / "bin" / Name))
      return Root / "bin" / Name;
  return {};
}

} // namespace

std::optional<SharedLibrary>
findLibrary(Vendor Maker, const std::vector<std::string> &Names) {
  std::vector<std::string> Candidates;
  addLibraries(Candidates, namedRoots(Maker), Names);
  Candidates.insert(Candidates.end(), Names.begin(), Names.end());
  addLibraries(Candidates, usualRoots(Maker), Names);
  try {
    return SharedLibrary(Candidates);
  } catch (const Error &) {
    return std::nullopt;
  }
}

fs::path libraryFile(const SharedLibrary &Library, const char *Symbol) {
  Dl_info Where{};
  if (!dladdr(Library.find(Symbol), &Where))
    fail("cannot tell which library has '{}'", Symbol);
  return fs::weakly_canonical(Where.dli_fname);
}

fs::path findProgram(Vendor Maker, std::string_view Name) {
  fs::path Found = programBelow(namedRoots(Maker), Name);
  if (Found.empty())
    Found = searchPath(Name);
  return Found.empty() ? programBelow(usualRoots(Maker), Name) : Found;
}

std::vector<fs::path> cudaIncludeFolders(const fs::path &Nvrtc) {
  const fs::path Root = Nvrtc.parent_path().parent_path();
  const fs::path Above = Root.parent_path();
  // A toolkit's layout, that of CUDA 12's Python wheels, and Debian's.
  const std::vector<fs::path> Layouts[] = {
      {Root / "include", Root / "include/cccl"},
      {Above / "cuda_runtime/include", Above / "cuda_cccl/include",
       Above / "cuda_nvcc/include"},
      {Above / "include"}};
  for (std::vector<fs::path> Folders : Layouts)
    if (isThere(Folders.front() / "cuda_fp16.h")) {
      std::erase_if(Folders, [](const fs::path &P) { return !isThere(P); });
      return Folders;
    }
  return {};
}

} // namespace pragmatune

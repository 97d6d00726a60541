#include "runtime/backend/gpu/Toolkit.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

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

/// Returns NVIDIA's wheels in the Python environment that holds this program.
std::vector<fs::path> wheelRoots() {
  std::error_code Missing;
  const fs::path Prefix =
      fs::read_symlink("/proc/self/exe", Missing).parent_path().parent_path();
  std::vector<fs::path> Sites, Roots;
  for (const char *Folder : {"lib", "lib64"})
    for (const fs::path &Python :
         fs::directory_iterator(Prefix / Folder, Missing))
      if (Python.filename().native().starts_with("python3"))
        Sites.insert(Sites.end(),
                     {Python / "site-packages", Python / "dist-packages"});
  for (const char *Wheel :
       {"nvidia/cu13", "nvidia/cuda_nvrtc", "nvidia/cuda_runtime"})
    for (const fs::path &Site : Sites)
      if (isThere(Site / Wheel))
        Roots.push_back(Site / Wheel);
  return Roots;
}

std::vector<fs::path> usualRoots(Vendor Maker) {
  const bool Nvidia = Maker == Vendor::Nvidia;
  std::vector<fs::path> Roots;
  if (fs::path Compiler = searchPath(Nvidia ? "nvcc" : "hipcc");
      !Compiler.empty())
    Roots.push_back(fs::canonical(Compiler).parent_path().parent_path());
  Roots.emplace_back(Nvidia ? "/usr/local/cuda" : "/opt/rocm");
  if (Nvidia)
    std::ranges::move(wheelRoots(), std::back_inserter(Roots));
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

std::vector<std::string> candidatesFor(Vendor Maker,
                                       const std::vector<std::string> &Names) {
  std::vector<std::string> Candidates;
  addLibraries(Candidates, namedRoots(Maker), Names);
  Candidates.insert(Candidates.end(), Names.begin(), Names.end());
  addLibraries(Candidates, usualRoots(Maker), Names);
  return Candidates;
}

} // namespace

std::optional<SharedLibrary>
findLibrary(Vendor Maker, const std::vector<std::string> &Names) try {
  // Another toolkit must not stand in for one that is named and does not load.
  std::vector<std::string> Named;
  addLibraries(Named, namedRoots(Maker), Names);
  std::erase_if(Named, [](const std::string &File) { return !isThere(File); });
  return SharedLibrary(Named.empty() ? candidatesFor(Maker, Names) : Named);
} catch (const Error &) {
  return std::nullopt;
}

std::string loadFailure(Vendor Maker, const std::vector<std::string> &Names) {
  for (const std::string &Candidate : candidatesFor(Maker, Names))
    try {
      const SharedLibrary Loaded({Candidate});
    } catch (const Error &Cause) {
      if (!std::string_view(Cause.what())
               .starts_with(Candidate + ": cannot open shared object file"))
        return Cause.what();
    }
  return "";
}

std::string whyNoLibrary(Vendor Maker, const std::vector<std::string> &Names) {
  if (const std::string Failure = loadFailure(Maker, Names); !Failure.empty())
    return "cannot be loaded: " + Failure;
  return Maker == Vendor::Nvidia
             ? "was not found; install the CUDA toolkit or set CUDA_HOME"
             : "was not found; install ROCm or set ROCM_PATH";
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

std::optional<InstalledHeaders> findHeaders(Vendor Maker) {
  const bool Nvidia = Maker == Vendor::Nvidia;
  std::vector<fs::path> Roots = namedRoots(Maker);
  std::ranges::move(usualRoots(Maker), std::back_inserter(Roots));
  Roots.emplace_back("/usr");
  for (const fs::path &Root : Roots) {
    const fs::path Header =
        Root / "include" / (Nvidia ? "cuda.h" : "hip/hip_version.h");
    if (!isThere(Header))
      continue;
    const std::string Text = readFile(Header);
    const auto Number = [&](const std::string &Macro) {
      int Found = 0;
      if (const std::size_t At = Text.find("define " + Macro + " ");
          At != std::string::npos)
        std::istringstream(Text.substr(At + Macro.size() + 8, 32)) >> Found;
      return Found;
    };
    return InstalledHeaders{{Root / "include", Root / "include/cccl"},
                            Nvidia ? Number("CUDA_VERSION")
                                   : Number("HIP_VERSION_MAJOR") * 10'000'000 +
                                         Number("HIP_VERSION_MINOR") * 100'000 +
                                         Number("HIP_VERSION_PATCH")};
  }
  return std::nullopt;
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

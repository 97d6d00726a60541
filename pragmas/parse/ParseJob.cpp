#include "pragmas/parse/ParseJob.h"

#include "pragmas/parse/Flags.h"
#include "pragmas/parse/Limits.h"
#include "pragmas/parse/RawString.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Lexer.h"

#include <fstream>
#include <llvm/Support/Regex.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

std::optional<Language> dialectOf(const fs::path &Path) {
  const std::string Extension =
      llvm::StringRef(Path.extension().native()).lower();
  if (Extension == ".cu" || Extension == ".cuh")
    return Language::CUDA;
  if (Extension == ".hip")
    return Language::HIP;
  if (Extension == ".cl" || Extension == ".opencl")
    return Language::OpenCL;
  return std::nullopt;
}

std::string readSource(const std::string &Path) {
  std::error_code Missing;
  if (fs::file_size(Path, Missing) > MaxFileBytes && !Missing)
    fail("'{}' is larger than {} MiB", Path, MaxFileBytes >> 20);
  std::string Text = readFile(Path);
  if (const std::string Problem = whyUnreadable(Path, Text); !Problem.empty())
    throw Error(Problem);
  return Text;
}

bool hasKernelInString(llvm::StringRef Text) {
  static const llvm::Regex Kernel(
      R"re((R"[A-Za-z_]*\([^"]*|"[^"]{0,40})kernel[[:space:]]+void)re");
  return Text.contains("kernel") && Kernel.match(Text);
}

/// Returns whether a file is C or C++ that neither has nor describes a kernel.
bool isHostSource(const fs::path &Path, const std::string &Text) {
  const auto IsOfKernel = [](const std::vector<std::string_view> &Line) {
    const bool IsPragma =
        Line.size() > 3 && Line[1] == "pragma" && Line[2] == "tune";
    return llvm::is_contained(Line, IsPragma ? "kernel" : "__global__") ||
           llvm::any_of(Line, [](llvm::StringRef Word) {
             return Word.contains("pragma tune");
           });
  };
  if (hasKernelInString(Text) && Text.find("pragma tune") == Text.npos)
    return false;
  return isSourceName(Path) && llvm::none_of(tokenLines(Text), IsOfKernel);
}

/// Looks for the files of `-include` along the include path too.
void findForcedIncludes(ParseJob &Job) {
  for (std::string &File : Job.ForcedIncludes)
    for (const std::string &Flag : Job.Flags)
      if (Flag.starts_with("-I") && fs::exists(fs::path(Flag.substr(2)) / File))
        File = fs::path(Flag.substr(2)) / File;
}

} // namespace

bool ParseJob::isLibrary(std::string_view Header) const {
  return llvm::any_of(
      llvm::concat<const std::string>(SystemFolders, LastFolders),
      [&](const std::string &Folder) {
        return Header.starts_with((fs::path(Folder) / "").native());
      });
}

bool ParseJob::hasOneTarget() const {
  if (Dialect == Language::OpenCL)
    return Target.Extensions.has_value();
  return !Target.Architecture.empty() || Target.EmulatedLanes ||
         (!Architectures.empty() && llvm::all_equal(Architectures));
}

bool isTunedHeader(const std::string &Path) {
  std::string Start(TunedHeaderMark.size() + 3, ' ');
  std::ifstream(Path).read(Start.data(), std::ssize(Start));
  return Start.find(TunedHeaderMark) != std::string::npos;
}

ParseJob prepareJob(const SourceInput &Input) {
  const std::string Text = readSource(Input.Path);
  ParseJob Job{.Path = Input.Path,
               .Dialect = Input.Dialect,
               .Target = Input.Target,
               .Edited = Input.Edited};
  const std::optional<Language> ByName = dialectOf(Input.Path);
  if (!Input.BuildDirectory.empty())
    addBuildFlags(Job, Input.BuildDirectory);
  addFlags(Job, Input.Flags, fs::current_path(),
           (Job.Dialect ? Job.Dialect : ByName) == Language::CUDA
               ? Commas::MaySeparate
               : Commas::AreText);
  for (const std::string &Folder :
       llvm::concat<std::string>(Job.SystemFolders, Job.LastFolders))
    Job.Flags.push_back("-I" + Folder);
  findForcedIncludes(Job);

  if (!Job.Dialect || (!Input.Dialect && ByName != Language::CUDA && ByName))
    Job.Dialect = ByName;
  if (!Job.Dialect && isHostSource(Input.Path, Text)) {
    // The tunables may be defined where these are.
    for (const auto &[Directive, Macro] :
         {std::pair("pragma omp", "-D_OPENMP=201511"),
          {"pragma acc", "-D_OPENACC=201711"}})
      if (llvm::StringRef(Text).contains(Directive))
        Job.Flags.insert(Job.Flags.begin(), Macro);
    return Job;
  }
  const bool MayBeHost =
      !Job.Dialect || (Job.Dialect == Language::OpenCL && !ByName &&
                       (Text.find("CL/") != std::string::npos ||
                        Text.find("char") != std::string::npos));
  if (MayBeHost && hasKernelInString(Text) && !unquoteRawStrings(Text))
    fail("'{}' has its OpenCL kernels inside C strings, which cannot be tuned; "
         "move them to a .cl file",
         Input.Path);
  if (!Job.Dialect)
    fail<UsageError>("cannot tell the language of '{}' from its extension; "
                     "give --language cuda, hip or opencl",
                     Input.Path);
  return Job;
}

ParseJob prepareCompanionJob(const ParseJob &Main, const std::string &File) {
  ParseJob Job = Main;
  Job.Path = (fs::path(Main.Path).parent_path() / File).lexically_normal();
  readSource(Job.Path);
  Job.Dialect = dialectOf(Job.Path);
  if (Job.Dialect == Language::CUDA && Main.Dialect == Language::HIP)
    Job.Dialect = Language::HIP;
  if (!Job.Dialect && Main.Dialect == Language::OpenCL)
    Job.ForcedIncludes.clear();
  Job.Epilogue.clear();
  Job.IsCompanion = true;
  return Job;
}

} // namespace pragmatune

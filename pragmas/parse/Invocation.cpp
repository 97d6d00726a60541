#include "pragmas/parse/Invocation.h"

#include "pragmas/parse/BuildMacros.h"
#include "pragmas/parse/Libraries.h"
#include "runtime/support/BuiltInHeaders.h"
#include "runtime/support/Error.h"

#include <clang/Basic/OffloadArch.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>

#include <filesystem>

namespace pragmatune {

std::span<const EmbeddedFile> parsePreludes();

namespace {

using namespace clang;
namespace vfs = llvm::vfs;

/// Makes each built-in file when it is first looked for, since a library has
/// any number of headers.
class BuiltInFiles : public vfs::ProxyFileSystem {
public:
  BuiltInFiles(const ParseJob &Job, std::function<bool()> InCondition)
      : ProxyFileSystem(vfs::getRealFileSystem()), Job(Job),
        InCondition(std::move(InCondition)) {}

  llvm::ErrorOr<vfs::Status> status(const Twine &Path) override {
    const std::string Name = Path.str();
    if (!StringRef(Name + "/").starts_with(BuiltInFolder))
      return ProxyFileSystem::status(Path);
    // Clang asks for a file's folder before it opens the file.
    return vfs::Status(Path, vfs::getNextVirtualUniqueID(), {}, 0, 0, 0,
                       llvm::sys::fs::file_type::directory_file,
                       llvm::sys::fs::all_read);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    const std::string Full = Path.str();
    StringRef Name = Full;
    if (!Name.consume_front(BuiltInFolder)) {
      auto File = ProxyFileSystem::openFileForRead(Path);
      if (File && isTunedHeader(Full))
        return std::make_error_code(std::errc::no_such_file_or_directory);
      return File;
    }
    std::string Text = "#pragma clang system_header\n";
    if (Name.consume_front("prelude/"))
      Text += prelude(Name);
    else if (Name == StringRef(DriverHeaderName))
      Text += driverHeader();
    else if (libraryOf(Name) && (!InCondition() || buildFinds(Job, Name)))
      Text += standIn(Name);
    else
      return std::make_error_code(std::errc::no_such_file_or_directory);
    Made.addFile(Full, 0, llvm::MemoryBuffer::getMemBufferCopy(Text));
    return Made.openFileForRead(Full);
  }

private:
  std::string standIn(StringRef Header) const {
    if (Header.consume_front("cuda/std/"))
      return fmt::format("#include <{}>\nnamespace std {{}}\nnamespace cuda "
                         "{{ namespace std {{ using namespace ::std; }} }}\n",
                         Header.str());
    if (!Job.Dialect)
      return "";
    if (isListed(Header, "cuda.h cudaTypedefs.h ATen/cuda/* c10/cuda/*") &&
        !isForAmd(Job))
      return fmt::format("#define CUDA_VERSION {}\n#include <prelude/{}>\n",
                         Job.Target.CudaVersion, "DriverTypes.h");
    const StringRef Declarations = libraryOf(Header)->Prelude;
    return Declarations.empty()
               ? ""
               : fmt::format("#include <prelude/{}>\n", Declarations.str());
  }

  const ParseJob &Job;
  std::function<bool()> InCondition;
  vfs::InMemoryFileSystem Made;
};

/// Clang's own headers: those installed with us, or else those we were built
/// with.
std::string resourceDirectory() {
  const std::filesystem::path Program =
      llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  const std::filesystem::path Installed =
      Program.parent_path() / PRAGMATUNE_INSTALLED_RESOURCE_DIR;
  return std::filesystem::exists(Installed / "include")
             ? Installed.lexically_normal().string()
             : PRAGMATUNE_CLANG_RESOURCE_DIR;
}

/// The build's macros stand in for an architecture that Clang does not know.
std::string architectureFlag(const ParseJob &Job) {
  std::string Name = architectureOf(Job);
  if (StringToOffloadArch(Name) == OffloadArch::UNKNOWN)
    Name = isForAmd(Job) ? "gfx90a" : "sm_90";
  return "--offload-arch=" + Name;
}

std::vector<std::string> languageFlags(const ParseJob &Job) {
  if (Job.Dialect == Language::OpenCL)
    return {"-xcl", "-cl-std=CL1.2", "--target=spir64", "-nostdlibinc"};
  const std::string Folder = BuiltInFolder.str();
  if (!Job.Dialect)
    return {"-xc++", "-std=c++20", "-I" + Folder, "-include",
            Folder + "prelude/Host.h"};
  // A toolkit that is installed must make no difference.
  return {isForAmd(Job) ? "-xhip" : "-xcuda",
          "-std=c++17",
          architectureFlag(Job),
          fmt::format("-DPRAGMATUNE_WARP_SIZE={}", warpSizeOf(Job)),
          fmt::format("-DPRAGMATUNE_HIP={:d}",
                      isForAmd(Job) || Job.Dialect == Language::HIP),
          "--cuda-device-only",
          "-nogpuinc",
          "-nogpulib",
          "--cuda-path=" + Folder,
          "--rocm-path=" + Folder,
          "-I" + Folder,
          "-include",
          Folder + "prelude/Device.h"};
}

bool affectsParse(const ParseJob &Job, StringRef Flag) {
  if (Job.Dialect == Language::OpenCL &&
      isListed(Flag, "-cl-std=* -cl-fast-relaxed-math -cl-finite-math-only "
                     "-cl-single-precision-constant"))
    return true;
  if (Flag.starts_with("-std="))
    return Job.Dialect && Job.Dialect != Language::OpenCL;
  return Flag.starts_with("-I");
}

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem>
makeFileSystem(const ParseJob &Job, std::function<bool()> InCondition) {
  return llvm::makeIntrusiveRefCnt<BuiltInFiles>(Job, std::move(InCondition));
}

StringRef prelude(StringRef Name) {
  for (const EmbeddedFile &File : parsePreludes())
    if (File.Name == std::string_view(Name))
      return File.Text;
  return "";
}

std::shared_ptr<CompilerInvocation> makeInvocation(const ParseJob &Job) {
  std::vector<std::string> Words = {
      "clang", "-fsyntax-only", "-resource-dir", resourceDirectory(),
      "--no-default-config", "-Wno-everything", "-ferror-limit=0",
      // A name that the prelude lacks must not be taken for another.
      "-fno-spell-checking"};
  llvm::append_range(Words, languageFlags(Job));
  for (const std::string &Flag : Job.Flags)
    if (affectsParse(Job, Flag))
      Words.push_back(Flag);
  // An OpenCL driver has no system folders, so those headers are inlined too.
  if (Job.Dialect != Language::OpenCL) {
    for (const std::string &Folder : Job.SystemFolders)
      Words.push_back("-isystem" + Folder);
    for (const std::string &Folder : Job.LastFolders)
      Words.push_back("-idirafter" + Folder);
  }
  Words.insert(Words.end(), {"--", Job.Path});

  std::vector<const char *> Arguments;
  Arguments.reserve(Words.size());
  for (const std::string &Word : Words)
    Arguments.push_back(Word.c_str());
  DiagnosticOptions Options;
  TextDiagnosticBuffer Messages;
  std::shared_ptr<CompilerInvocation> Invocation = createInvocation(
      Arguments, {.Diags = llvm::makeIntrusiveRefCnt<DiagnosticsEngine>(
                      DiagnosticIDs::create(), Options, &Messages, false)});
  if (Messages.err_begin() != Messages.err_end())
    fail("cannot parse '{}' with these flags: {}", Job.Path,
         Messages.err_begin()->second);
  if (!Invocation)
    fail("cannot parse '{}' with these flags", Job.Path);

  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getFrontendOpts().SkipFunctionBodies = true;
  return Invocation;
}

} // namespace pragmatune

#include "pragmas/parse/Invocation.h"

#include "pragmas/parse/Libraries.h"
#include "runtime/support/BuiltInHeaders.h"
#include "runtime/support/Error.h"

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
  BuiltInFiles() : ProxyFileSystem(vfs::getRealFileSystem()) {}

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
    else if (!libraryOf(Name))
      return std::make_error_code(std::errc::no_such_file_or_directory);
    else if (Name.consume_front("cuda/std/"))
      Text += fmt::format("#include <{}>\nnamespace std {{}}\nnamespace cuda "
                          "{{ namespace std {{ using namespace ::std; }} }}\n",
                          Name.str());
    Made.addFile(Full, 0, llvm::MemoryBuffer::getMemBufferCopy(Text));
    return Made.openFileForRead(Full);
  }

private:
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

std::string architectureFlag(const ParseJob &Job) {
  const bool IsHip = Job.Dialect == Language::HIP;
  for (const std::string &Flag : llvm::reverse(Job.ParseFlags))
    if (Flag.starts_with(IsHip ? "--offload-arch=gfx" : "--offload-arch=sm"))
      return Flag;
  return IsHip ? "--offload-arch=gfx90a" : "--offload-arch=sm_90";
}

std::vector<std::string> languageFlags(const ParseJob &Job) {
  if (Job.Dialect == Language::OpenCL)
    return {"-xcl", "-cl-std=CL1.2", "--target=spir64", "-nostdlibinc"};
  const std::string Folder = BuiltInFolder.str();
  if (!Job.Dialect)
    return {"-xc++", "-std=c++20", "-I" + Folder, "-include",
            Folder + "prelude/Host.h"};
  // A toolkit that is installed must make no difference.
  return {Job.Dialect == Language::HIP ? "-xhip" : "-xcuda",
          "-std=c++17",
          architectureFlag(Job),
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
  return isListed(Flag, "-I* -isystem*");
}

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> makeFileSystem() {
  return llvm::makeIntrusiveRefCnt<BuiltInFiles>();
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
  for (const auto *Flags : {&Job.Flags, &Job.ParseFlags})
    for (const std::string &Flag : *Flags)
      if (affectsParse(Job, Flag))
        Words.push_back(Flag);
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

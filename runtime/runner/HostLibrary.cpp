#include "runtime/runner/HostLibrary.h"

#include "runtime/backend/cpu/Compiler.h"
#include "runtime/plan/LibraryHeaders.h"
#include "runtime/runner/BinaryCache.h"
#include "runtime/support/BuiltInHeaders.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

namespace pragmatune {

SharedLibrary loadHostCode(const Source &Code, std::string_view Purpose) {
  if (Code.Text.empty())
    return SharedLibrary({""});
  std::vector<std::string> Command = hostCompiler();
  Command.insert(Command.end(),
                 {"-std=c++20", "-O2", "-w", "-shared", "-fPIC", "-pthread"});
  const std::size_t FirstFlag = Command.size();
  Command.insert(Command.end(), Code.Flags.begin(), Code.Flags.end());
  static const std::string Version = describeHostCompiler();
  const std::string Key = digest(
      fmt::format("{}\n{}\n{}\n{}\n{}", Version, fmt::join(Command, "\n"),
                  libraryHeadersDigest(Code, /*SystemToo=*/true),
                  driverHeader(), Code.Text));

  const TemporaryDirectory Folder;
  const std::filesystem::path Input = Folder.path() / "host.cpp",
                              Output = Folder.path() / "host.so";
  if (std::optional<std::string> Binary = findBinary(Key)) {
    replaceFile(Output, std::move(*Binary));
  } else {
    const std::filesystem::path Header = Folder.path() / DriverHeaderName;
    std::filesystem::create_directory(Header.parent_path());
    replaceFile(Header, std::string(driverHeader()));
    replaceFile(Input, Code.Text);
    // Another release's header may be on the user's path.
    Command.insert(Command.begin() + FirstFlag, "-I" + Folder.path().string());
    Command.insert(Command.end(), {Input, "-o", Output});
    if (const ProgramResult Built = runProgram(Command); !Built.Succeeded)
      fail("the {} in '{}' does not compile with {}:\n{}", Purpose, Code.Name,
           Command[0], Built.Output);
    keepBinary(Key, readFile(Output));
  }
  try {
    return SharedLibrary({Output});
  } catch (const Error &Failure) {
    fail("the {} in '{}' needs code from another file: {}", Purpose, Code.Name,
         Failure.what());
  }
}

} // namespace pragmatune

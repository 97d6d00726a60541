#include "runtime/worker/HostReference.h"

#include "runtime/measure/Fill.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/SharedLibrary.h"
#include "runtime/support/Text.h"
#include "runtime/worker/BinaryCache.h"

#include <fmt/format.h>

namespace pragmatune {

namespace {

SharedLibrary build(const Source &Code) {
  std::vector<std::string> Command = hostCompiler();
  Command.insert(Command.end(),
                 {"-std=c++20", "-O2", "-w", "-shared", "-fPIC", "-pthread"});
  Command.insert(Command.end(), Code.Flags.begin(), Code.Flags.end());
  const std::string Key =
      digest(fmt::format("{}\n{}", fmt::join(Command, "\n"), Code.Text));

  const TemporaryDirectory Folder;
  const std::filesystem::path Input = Folder.path() / "reference.cpp",
                              Output = Folder.path() / "reference.so";
  if (std::optional<std::string> Binary = findBinary(Key)) {
    replaceFile(Output, std::move(*Binary));
  } else {
    replaceFile(Input, Code.Text);
    Command.insert(Command.end(), {Input, "-o", Output});
    if (const ProgramResult Built = runProgram(Command); !Built.Succeeded)
      fail("the reference in '{}' does not compile with {}:\n{}", Code.Name,
           Command[0], Built.Output);
    keepBinary(Key, readFile(Output));
  }
  try {
    return SharedLibrary({Output});
  } catch (const Error &Failure) {
    fail("the reference in '{}' needs code from another file: {}", Code.Name,
         Failure.what());
  }
}

} // namespace

std::vector<Bytes> runHostReference(const Reference &Function,
                                    const LaunchShape &Shape) {
  const SharedLibrary Library =
      Function.Code.Text.empty() ? SharedLibrary({""}) : build(Function.Code);
  std::vector<Bytes> Contents;
  std::vector<void *> Pointers;
  for (const ArgumentShape &A : Shape.Arguments) {
    Bytes &Data = Contents.emplace_back(initialContents(A.base()));
    Pointers.push_back(A.Spec->How == Passing::Local ? nullptr : Data.data());
  }
  auto *Call = Library.get<void(void **)>(Function.Entry.c_str());
  try {
    Call(Pointers.data());
  } catch (const std::exception &Failure) {
    fail("the reference threw an exception: {}", Failure.what());
  }
  for (std::size_t I = 0; I < Contents.size(); ++I)
    if (!Shape.Arguments[I].isCompared())
      Contents[I] = Bytes();
  return Contents;
}

} // namespace pragmatune

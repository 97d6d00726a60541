#include "runtime/support/Error.h"
#include "runtime/support/Json.h"
#include "runtime/support/Text.h"
#include "tool/SourceOptions.h"
#include "tool/commands/Commands.h"
#include "tool/harness/HarnessFiles.h"

#include <nlohmann/json.hpp>

namespace pragmatune {
namespace {

struct HarnessOptions {
  SourceOptions Source;
  std::string Folder;
  bool AsJson = false;
};

/// `-o .` must not cost a project its own CMakeLists.txt or main.cpp.
void refuseToOverwrite(const std::vector<FileContents> &Files,
                       const std::filesystem::path &Folder) {
  const std::filesystem::path Main = Folder / "main.cpp";
  if (exists(Main) && readFile(Main).find("runHarness(") != std::string::npos)
    return;
  for (const FileContents &File : Files)
    if (exists(File.Path) && readFile(File.Path) != File.Bytes)
      fail("'{}' exists and is no part of a harness; choose another folder",
           File.Path.string());
}

int runHarnessCommand(const HarnessOptions &Options) {
  const std::vector<FileContents> Files =
      harnessFiles(Options.Source.analyzeKernels().Plans, Options.Folder);
  refuseToOverwrite(Files, Options.Folder);
  createDirectories(Options.Folder);
  replaceFiles(Files);
  if (Options.AsJson) {
    Json Paths = Json::array();
    for (const FileContents &File : Files)
      Paths.push_back(File.Path.string());
    printJson({{"files", Paths}});
  } else {
    fmt::print("Next: cmake -S {0} -B {1} && cmake --build {1}\n",
               shellQuote(Options.Folder),
               shellQuote(Options.Folder + "/build"));
  }
  return 0;
}

} // namespace

Command harnessCommand() {
  const auto Options = std::make_shared<HarnessOptions>();
  Command C{.Name = "harness",
            .Summary =
                "Writes a C++ program that tunes where there is no Clang.",
            .Example = "pragmatune harness gemm.cu -o gemm-harness",
            .Run = [Options] { return runHarnessCommand(*Options); }};
  Options->Source.addTo(C);
  C.Options.push_back(
      {"-o,--output", "DIR", "The folder to write", &Options->Folder, true});
  C.Options.push_back({"--json", "", "Print JSON", &Options->AsJson});
  return C;
}

} // namespace pragmatune

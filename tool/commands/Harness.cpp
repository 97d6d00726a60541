#include "runtime/support/Error.h"
#include "runtime/support/Json.h"
#include "runtime/support/Text.h"
#include "tool/OutputGuard.h"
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

/// `-o .` must not cost a project its own CMakeLists.txt or main.cpp. The files
/// of an earlier harness are those two, and the ones that they name.
void claimFiles(const std::vector<FileContents> &Files,
                const std::filesystem::path &Folder, OutputGuard &Guard) {
  const auto TextOf = [](const std::filesystem::path &Path) {
    return is_regular_file(Path) ? readFile(Path) : "";
  };
  std::string Earlier;
  if (const std::string Main = TextOf(Folder / "main.cpp");
      Main.find("runHarness(") != std::string::npos)
    Earlier = Main + TextOf(Folder / "CMakeLists.txt") + " CMakeLists.txt";
  for (const FileContents &File : Files)
    if (TextOf(File.Path) != File.Bytes)
      Guard.claim(File.Path, {"part of a harness", [&](std::string_view) {
                                return Earlier.find(File.Path.filename()) !=
                                       std::string::npos;
                              }});
}

int runHarnessCommand(const HarnessOptions &Options) {
  const Analysis Found = Options.Source.analyzeKernels();
  const std::vector<FileContents> Files =
      harnessFiles(Found.Plans, Options.Folder);
  OutputGuard Guard(Options.Source, Found);
  claimFiles(Files, Options.Folder, Guard);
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

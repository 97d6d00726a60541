#include "tool/harness/HarnessFiles.h"

#include "runtime/support/Text.h"
#include "tool/harness/PlanWriter.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace pragmatune {
namespace {

constexpr std::string_view MainTemplate =
    R"(// A tuning harness, written by `pragmatune harness`. It takes the options of
// `pragmatune tune`. <pragmatune/Plan.h> explains each member.

#include <pragmatune/Harness.h>

using namespace pragmatune;

// In these sources, @{{NAME}} stands for the value of a tunable. If you edit one,
// change its plan's Fingerprint too, since results then no longer hold for the
// annotated file.
{}
static const std::vector<Plan> Plans = {{
{}}};

int main(int Argc, char **Argv) {{ return runHarness(Plans, Argc, Argv); }}
)";

constexpr std::string_view CMakeTemplate =
    R"(cmake_minimum_required(VERSION 3.20)
project({0} C CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(pragmatune {1} REQUIRED COMPONENTS runtime)
add_executable({0} main.cpp)
target_link_libraries({0} PRIVATE pragmatune::runtime)
)";

bool isPlain(unsigned char C) {
  return std::isalnum(C) || std::string_view("_-.+").find(
                                static_cast<char>(C)) != std::string_view::npos;
}

/// A file name that needs no quoting in C++ or CMake.
std::string plainName(std::string Name) {
  std::ranges::replace_if(Name, std::not_fn(isPlain), '_');
  return Name;
}

/// A raw literal where that keeps every byte, and otherwise one for each line.
std::string sourceLiteral(const std::string &Text) {
  if (Text.find(")source\"") == std::string::npos &&
      std::ranges::all_of(Text, [](unsigned char C) {
        return std::isprint(C) || C == '\n' || C == '\t';
      }))
    return "R\"source(" + Text + ")source\"\n";
  std::string Lines;
  for (std::size_t Start = 0; Start < Text.size();) {
    const std::size_t End = std::min(Text.find('\n', Start), Text.size()) + 1;
    Lines += stringLiteral(Text.substr(Start, End - Start)) + "\n";
    Start = End;
  }
  return Lines;
}

class Project {
public:
  explicit Project(std::filesystem::path Folder) : Folder(std::move(Folder)) {}

  /// Takes the host reference into the program. Several could define the same
  /// names, and one that follows a tunable is built for each value, so those
  /// stay text that the harness builds as `tune` does.
  void linkReference(std::vector<Plan> &Plans) {
    std::vector<Reference *> OnHost;
    for (Plan &P : Plans)
      for (Launch &L : P.Launches)
        if (L.Answer.OnHost)
          OnHost.push_back(&L.Answer);
    if (OnHost.size() != 1)
      return;
    Source &Code = OnHost[0]->Code;
    const std::string Flags = fmt::format("{}", fmt::join(Code.Flags, " "));
    if ((Code.Text + OnHost[0]->Entry).find("@{") != std::string::npos ||
        !std::ranges::all_of(Code.Flags, [](const std::string &Flag) {
          return std::ranges::all_of(
              Flag, [](char C) { return isPlain(C) || C == '=' || C == '/'; });
        }))
      return;
    Files.push_back({Folder / "reference.cpp", Code.Text});
    Build += fmt::format(
        "\n# The runtime finds the reference by name.\n"
        "target_sources(${{PROJECT_NAME}} PRIVATE reference.cpp)\n"
        "set_target_properties(${{PROJECT_NAME}} PROPERTIES ENABLE_EXPORTS "
        "ON)\n"
        "set_source_files_properties(reference.cpp PROPERTIES\n"
        "  COMPILE_FLAGS \"-w -O2 -UNDEBUG {}\")\n",
        Flags);
    Code = {.Name = Code.Name};
  }

  std::string embed(const Source &Code) {
    const auto [Entry, Added] =
        Sources.emplace(Code.Text, fmt::format("Source{}", Sources.size() + 1));
    if (Added) {
      const std::string File =
          addFile(Code.Name + ".inc", sourceLiteral(Code.Text));
      Includes += fmt::format("static const char {}[] =\n#include \"{}\"\n;\n",
                              Entry->second, File);
    }
    return Entry->second;
  }

  std::string copyData(const std::string &Path) {
    if (Data.empty())
      Build += "\ntarget_compile_definitions(${PROJECT_NAME} PRIVATE "
               "\"HARNESS_DIR=\\\"${PROJECT_SOURCE_DIR}\\\"\")\n";
    if (!Data.contains(Path))
      Data[Path] = addFile(Path, readFile(Path));
    return fmt::format("HARNESS_DIR \"/{}\"", Data[Path]);
  }

  std::vector<FileContents> finish(const std::string &Name,
                                   const std::string &Plans) && {
    Files.push_back(
        {Folder / "main.cpp", fmt::format(MainTemplate, Includes, Plans)});
    Files.push_back(
        {Folder / "CMakeLists.txt",
         fmt::format(CMakeTemplate, Name, PRAGMATUNE_VERSION) + Build});
    return std::move(Files);
  }

private:
  std::string addFile(const std::filesystem::path &Like, std::string Bytes) {
    std::string Name = plainName(Like.filename());
    while (!Names.insert(Name).second)
      Name = fmt::format("{}-{}", Names.size(), Name);
    Files.push_back({Folder / Name, std::move(Bytes)});
    return Name;
  }

  std::filesystem::path Folder;
  std::vector<FileContents> Files;
  std::set<std::string> Names{"main.cpp", "reference.cpp", "CMakeLists.txt"};
  std::map<std::string, std::string> Sources, Data;
  std::string Includes, Build;
};

} // namespace

std::vector<FileContents> harnessFiles(std::vector<Plan> Plans,
                                       const std::filesystem::path &Folder) {
  Project Out(Folder);
  Out.linkReference(Plans);
  const PlanHooks Hooks{std::bind_front(&Project::embed, &Out),
                        std::bind_front(&Project::copyData, &Out)};
  std::string Initialisers;
  for (Plan &P : Plans) {
    // Results are written where the harness is run.
    for (std::string &File : P.Files)
      File = std::filesystem::path(File).filename();
    Initialisers += "  " + writePlan(P, Hooks) + ",\n";
  }
  const std::filesystem::path First = Plans.at(0).Files.at(0);
  return std::move(Out).finish("tune-" + plainName(First.stem()), Initialisers);
}

} // namespace pragmatune

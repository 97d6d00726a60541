#include "tool/program/ProgramOptions.h"

#include "pragmas/parse/ParseJob.h"
#include "runtime/exec/Devices.h"
#include "runtime/program/ExpectedOutput.h"
#include "runtime/program/ProjectFiles.h"
#include "runtime/support/Files.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"
#include "tool/program/ProgramAnalysis.h"

#include <algorithm>
#include <fmt/ranges.h>
#include <sstream>
#include <unistd.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

constexpr double DefaultTolerance = 1e-5;

/// Returns the innermost folder that holds Start and all of Files.
fs::path commonFolder(fs::path Start, const std::vector<EditedFile> &Files) {
  for (const EditedFile &File : Files)
    while (!isWithin(File.Path, Start))
      Start = Start.parent_path();
  return Start;
}

std::string inside(const fs::path &Root, const fs::path &Path) {
  if (!isWithin(Path, Root))
    fail("'{}' is outside '{}', which is the folder that is copied; give one "
         "that holds it with --root",
         Path.string(), Root.string());
  return Path.lexically_relative(Root);
}

/// The shell may have reached the folder through a link, and build files then
/// name it so.
std::vector<std::string> aliasesOf(const fs::path &Root) {
  std::error_code Missing;
  for (fs::path Logical = environmentVariable("PWD");
       Logical.has_relative_path(); Logical = Logical.parent_path())
    if (Logical != Root && fs::equivalent(Logical, Root, Missing))
      return {Logical};
  return {};
}

void readTolerance(const std::string &Text, WholeProgram &Program) {
  Program.RelativeTolerance = DefaultTolerance;
  if (Text.empty())
    return;
  const std::vector<std::string> Parts = split(Text, ',');
  for (std::size_t I = 0; I < Parts.size(); ++I) {
    const std::optional<Value> Number = convertLike(parseValue(Parts[I]), 0.0);
    if (I > 1 || !Number || toReal(*Number) < 0)
      fail<UsageError>(
          "--tolerance takes REL or REL,ABS, as in 1e-4,1e-8, not '{}'", Text);
    (I == 0 ? Program.RelativeTolerance : Program.AbsoluteTolerance) =
        toReal(*Number);
  }
}

bool isBuildInput(const fs::path &Path) {
  constexpr std::array Names{"Makefile",       "makefile",       "GNUmakefile",
                             "CMakeLists.txt", "CMakeCache.txt", "meson.build"};
  constexpr std::array Extensions{".mk",  ".cmake", ".sh",  ".py", ".f",
                                  ".f90", ".F",     ".F90", ".rs"};
  return std::ranges::count(Path, "CMakeFiles") == 0 &&
         (isSourceName(Path) ||
          std::ranges::count(Names, Path.filename().native()) > 0 ||
          std::ranges::count(Extensions, Path.extension().native()) > 0);
}

/// Covers the commands, the project's other sources and build files, and the
/// inputs that the run names.
std::string digestOf(const WholeProgram &Program, const Analysis &Source) {
  const fs::path Root = Program.Root;
  std::string Text = fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}\n{} {}", Program.Build, Program.Run,
      Program.Folder, Program.Measure, fmt::join(Program.Compare, "\n"),
      fmt::join(Program.Ignore, "\n"), Program.RelativeTolerance,
      Program.AbsoluteTolerance);
  for (const char *Name : {"CC", "CXX", "CFLAGS", "CXXFLAGS",
                           "NVCC_APPEND_FLAGS", "OMP_NUM_THREADS"})
    Text += "\n" + environmentVariable(Name);
  PathSet Named;
  std::istringstream Words(replaceAll(
      replaceAll(replaceAll(Program.Run, "<", " "), "'", " "), "\"", " "));
  for (std::string Word; Words >> Word;)
    Named.insert((fs::path(Program.Folder) / Word.substr(Word.find('=') + 1))
                     .lexically_normal());
  constexpr std::int64_t MostReadBytes = 64 << 20;
  for (const auto &[Path, State] : listFiles(Root)) {
    const fs::path File = Root / Path;
    const bool IsInput = Named.contains(Path) &&
                         access(File.c_str(), X_OK) != 0 &&
                         std::ranges::count(Program.Compare, Path) == 0;
    if ((IsInput || isBuildInput(Path)) && !Source.Contents.contains(File) &&
        access(File.c_str(), R_OK) == 0)
      Text += Path + (State.Size > MostReadBytes
                          ? fmt::format("{} {}", State.Size, State.ModifiedNs)
                          : digest(readFile(File)));
  }
  return digest(Text);
}

/// A kernel's language says what kind of device the results are for, if this
/// machine has one.
Language dialectFor(const SourceOptions &Source, const RunOptions &Run) {
  if (!Run.Device.empty() && Run.Device != "all")
    return Language::Host;
  for (const SourceInput &Input : Source.inputs())
    if (const std::optional<Language> Dialect = prepareJob(Input).Dialect)
      try {
        findDevice("", *Dialect);
        return *Dialect;
      } catch (const Error &) {
        continue;
      }
  return Language::Host;
}

WholeProgram programOf(const ProgramSettings &Given, const Settings &Project,
                       std::vector<EditedFile> Files) {
  const ProgramSettings &Stated = Project.Program;
  const auto Either = [&](auto Member) {
    return (Given.*Member).empty() ? Stated.*Member : Given.*Member;
  };
  WholeProgram Program{.Build = Either(&ProgramSettings::Build),
                       .Run = Either(&ProgramSettings::Run),
                       .Measure = Either(&ProgramSettings::Measure),
                       .Ignore = Either(&ProgramSettings::Ignore),
                       .Files = std::move(Files)};
  if (Program.Run.empty())
    fail<UsageError>("a whole program needs --run, or 'run' under [program] in "
                     "pragmatune.toml");
  const OutputFilter Checked(Program);
  readTolerance(Either(&ProgramSettings::Tolerance), Program);

  // What the file says is relative to its folder.
  const auto FolderOf = [&](auto Member) {
    return fs::canonical((Given.*Member).empty() && !(Stated.*Member).empty()
                             ? Project.Path.parent_path()
                             : ".");
  };
  const fs::path Folder = FolderOf(&ProgramSettings::Run);
  fs::path Root = commonFolder(Folder, Program.Files);
  if (const std::string Named = Either(&ProgramSettings::Root);
      !Named.empty()) {
    if (!fs::is_directory(FolderOf(&ProgramSettings::Root) / Named))
      fail("there is no folder '{}'", Named);
    Root = fs::canonical(FolderOf(&ProgramSettings::Root) / Named);
  }
  if (!Root.has_relative_path())
    fail("the sources and the working directory have no folder in common; run "
         "this in the project, or give --root");
  Program.Root = Root;
  Program.RootAliases = aliasesOf(Root);
  Program.Folder = isWithin(Folder, Root) ? inside(Root, Folder) : ".";
  for (EditedFile &File : Program.Files)
    File.Path = inside(Root, File.Path);
  for (const std::string &File : Either(&ProgramSettings::Compare))
    Program.Compare.push_back(
        inside(Root, fs::weakly_canonical(Root / Program.Folder / File)));
  return Program;
}

} // namespace

void ProgramOptions::addTo(Command &C) {
  C.Options.insert(
      C.Options.end(),
      {{"--build", "CMD",
        "Build a whole program with this, in a copy of its folder",
        &Given.Build},
       {"--run", "CMD",
        "Run the whole program with this, in place of single kernels",
        &Given.Run},
       {"--measure", "REGEX",
        "Its first group, in the run's output, is the cost (default: wall "
        "time)",
        &Given.Measure},
       {"--compare", "PATH",
        "Compare this file that the run writes; may be repeated",
        &Given.Compare},
       {"--ignore", "REGEX",
        "Do not compare what this matches; may be repeated", &Given.Ignore},
       {"--tolerance", "REL[,ABS]",
        "How far the run's numbers may differ (default: 1e-5)",
        &Given.Tolerance},
       {"--root", "DIR",
        "The folder to copy (default: the one that holds the sources and the "
        "working directory)",
        &Given.Root}});
}

std::vector<std::string> ProgramOptions::words() const {
  std::vector<std::string> Words;
  const auto Add = [&](const char *Name,
                       const std::vector<std::string> &Values) {
    for (const std::string &Each : Values)
      if (!Each.empty())
        Words.insert(Words.end(), {Name, Each});
  };
  Add("--build", {Given.Build});
  Add("--run", {Given.Run});
  Add("--measure", {Given.Measure});
  Add("--compare", Given.Compare);
  Add("--ignore", Given.Ignore);
  Add("--tolerance", {Given.Tolerance});
  Add("--root", {Given.Root});
  return Words;
}

WholeProgram ProgramOptions::resolve(const SourceOptions &Source) {
  std::vector<EditedFile> Files;
  Files.reserve(Source.Files.size());
  for (const std::string &File : Source.Files)
    Files.push_back({resolvePath(File)});
  WholeProgram Program =
      programOf(Given, settingsFor(Source.Files.at(0)), Files);
  Given = {Program.Build,
           Program.Run,
           Program.Measure,
           fmt::format("{},{}", Program.RelativeTolerance,
                       Program.AbsoluteTolerance),
           Program.Root,
           {},
           Program.Ignore};
  for (const std::string &File : Program.Compare)
    Given.Compare.push_back(fs::path(Program.Root) / File);
  return Program;
}

Analysis ProgramOptions::analyze(const SourceOptions &Source, RunOptions &Run,
                                 bool IsOnRanks, Review *Seen) const {
  Analysis Found = Source.analyze(Seen);
  const Settings Project = settingsFor(Source.Files.at(0));
  if (words().empty() &&
      (Project.Program.Run.empty() || !Found.Plans.empty())) {
    Source.requireTunedKernels(Found);
    return Found;
  }
  if (!Run.Kernels.empty() || !Run.Problems.empty() || !Run.Capture.empty() ||
      !Run.Compiler.empty())
    fail<UsageError>("--kernel, --problem, --capture and --compiler are for "
                     "kernels, and not for a whole program");
  if (Found.Tunables.empty())
    fail("'{}' has no '#pragma tune param'", fmt::join(Source.Files, "', '"));
  Found = asProgram(std::move(Found), Seen);
  if (isEmulator(Run.Device))
    Run.Device = "host";
  WholeProgram &Program = Found.Plans[0].Program =
      programOf(Given, Project, editedFiles(Found));
  Program.Digest = digestOf(Program, Found);
  Program.Dialect = dialectFor(Source, Run);
  Program.HidesOtherGpus = !Run.Device.empty() || IsOnRanks;
  return Found;
}

} // namespace pragmatune

#include "runtime/recording/Import.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"
#include "runtime/tune/Format.h"
#include "tool/Defaults.h"
#include "tool/Inputs.h"
#include "tool/commands/Commands.h"
#include "tool/t1/T1.h"

#include <algorithm>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// A file of results, read and checked.
struct ImportedFile {
  std::string Path;
  /// As in --format.
  std::string Format;
  /// The store, or a tuned file.
  std::string Destination;
  Recording Foreign;
  std::vector<TunedResult> Tuned;
  MergeCounts Counts;
};

struct ImportCommand {
  std::vector<std::string> Files;
  std::string Format, Output, StorePath = DefaultStore, Kernel, Device, Size;
  bool InPlace = false, AsJson = false;

  int run() const {
    if (Format == "t1")
      return importProblem();
    std::vector<ImportedFile> Imported;
    try {
      for (const std::string &File : Files)
        Imported.push_back(read(File));
    } catch (const T1Found &) {
      if (!Format.empty())
        throw;
      return importProblem();
    }
    if (InPlace)
      fail<UsageError>("-i is for a T1 file");
    deliver(Imported);
    print(Imported);
    return 0;
  }

  std::string tunedDestination(const fs::path &File) const {
    if (!Output.empty())
      return Output.ends_with(".toml") ? Output : tunedPath(Output).string();
    const fs::path Here = File.filename(), Source = Here.stem().stem();
    std::error_code Absent;
    if (tunedPath(Source) != Here || !(exists(Source) || exists(Here)) ||
        equivalent(File, Here, Absent))
      fail<UsageError>("say which source '{}' is to be merged for, as in "
                       "-o kernel.cu.tuned.toml",
                       File.string());
    return Here;
  }

  Problem givenSize() const {
    Problem Given;
    for (const std::string &Item : split(Size, ',')) {
      const std::vector<std::string> Sides = split(Item, '=');
      if (Sides.size() != 2 || Sides[0].empty() || Sides[1].empty())
        fail<UsageError>("--problem takes sizes as in x=4096,y=4096");
      Given[Sides[0]] = parseValue(Sides[1]);
    }
    return Given;
  }

  ImportedFile read(const std::string &File) const {
    if (!fs::exists(File))
      fail("there is no file '{}'", File);
    ImportedFile P{File, "store", StorePath};
    if (File.ends_with(".toml")) {
      P = {File, "tuned", tunedDestination(File), {}, readTunedFile(File)};
      readTunedFile(P.Destination);
    } else if (isStore(File)) {
      // Damage should show before a store is made for it.
      readAllRecordings(File);
    } else {
      Recording &Data = P.Foreign = std::move(readAllRecordings(File)[0]);
      P.Format = Data.Origin.starts_with("T4")    ? "t4"
                 : Data.Origin.starts_with("KTT") ? "ktt"
                                                  : "kernel-tuner";
      Data.Kernel = Kernel.empty() ? Data.Kernel : Kernel;
      Data.Device = Device.empty() ? Data.Device : Device;
      Data.Size = Size.empty() ? Data.Size : givenSize();
      warnIfCutOff(Data, File);
    }
    if (!Format.empty() && Format != P.Format)
      fail("'{}' has the format {}, not {}", File, P.Format, Format);
    if (!Output.empty() && P.Format != "tuned")
      fail<UsageError>("-o is for a T1 file or a .tuned.toml; results go to "
                       "the store, which --store names");
    return P;
  }

  void deliver(std::vector<ImportedFile> &Imported) const {
    if (std::ranges::count(Imported, "tuned", &ImportedFile::Format) <
        std::ssize(Imported)) {
      Store Ours(StorePath, Store::Access::Create);
      Ours.transact([&] {
        for (ImportedFile &P : Imported)
          if (P.Format == "store") {
            Store Theirs(P.Path, Store::Access::ReadOnly);
            P.Counts = mergeStore(Ours, Theirs);
          } else if (P.Format != "tuned") {
            P.Counts = importRecording(Ours, P.Foreign);
          }
      });
    }
    for (ImportedFile &P : Imported)
      if (P.Format == "tuned")
        editTunedFile(P.Destination, [&](std::vector<TunedResult> &Ours) {
          warnOfOtherCode(P, Ours);
          P.Counts = mergeTuned(Ours, P.Tuned);
        });
  }

  static void warnOfOtherCode(const ImportedFile &P,
                              const std::vector<TunedResult> &Ours) {
    std::map<std::string, std::set<std::string>> Versions;
    for (const TunedResult &R : Ours)
      Versions[R.Kernel].insert(R.Fingerprint);
    for (const TunedResult &R : P.Tuned)
      if (auto &Known = Versions[R.Kernel];
          !Known.empty() && Known.insert(R.Fingerprint).second)
        fmt::print(
            stderr,
            "warning: '{}' and '{}' were tuned on different code of '{}'; "
            "only results for the present source count\n",
            P.Path, P.Destination, R.Kernel);
  }

  void print(const std::vector<ImportedFile> &Imported) const {
    Json All = Json::array();
    for (const ImportedFile &P : Imported) {
      if (P.Counts.Conflicts > 0)
        fmt::print(
            stderr,
            "warning: '{}' has other results for {} of '{}', and keeps them\n",
            P.Destination, plural(P.Counts.Conflicts, "configuration"), P.Path);
      All.push_back({{"file", P.Path},
                     {"format", P.Format},
                     {"into", P.Destination},
                     {"added", P.Counts.Added},
                     {"known", P.Counts.Known}});
      if (!AsJson)
        fmt::print("{}: {} added to {}, {} there already\n", P.Path,
                   plural(P.Counts.Added, "result"), P.Destination,
                   P.Counts.Known);
    }
    if (AsJson)
      printJson({{"imported", All}});
  }

  int importProblem() const {
    if (Files.size() > 1)
      fail<UsageError>("a T1 file is imported alone");
    T1Draft Made = importT1(Files[0]);
    if (InPlace && !Made.WhyAlone.empty())
      fail("{}", Made.WhyAlone);
    if (!Made.WhyAlone.empty())
      Made.Warnings.push_back(Made.WhyAlone +
                              ", so these are the pragmas alone");
    for (const std::string &Warning : Made.Warnings)
      fmt::print(stderr, "{}: warning: {}\n", Files[0], Warning);
    std::string &File = Made.Source.Files[0];
    const OutputKind Kind{
        "unedited import of a T1 file",
        [&](std::string_view Old) { return Old == Made.Bytes; }};
    if (InPlace)
      replaceFile(File, Made.Bytes);
    else if (!Output.empty() || !AsJson)
      writeOutput(Output, Made.Bytes, Kind, {Files[0], File});
    if (!Output.empty())
      rememberOutput(Output, Kind, Made.Bytes);
    if (AsJson)
      printJson({{"source", Made.Bytes},
                 {"cartesian", countJson(Made.Cartesian)},
                 {"valid", countJson(Made.Valid.Count)},
                 {"warnings", Made.Warnings}});
    fmt::print(stderr, "{}: {} of {:.0f} configurations are valid\n", Files[0],
               formatCount(Made.Valid), Made.Cartesian);
    if (Made.WhyAlone.empty() && (InPlace || !Output.empty())) {
      File = InPlace ? File : Output;
      fmt::print(stderr, "Next: {}{}\n",
                 Made.IsIncomplete ? "fill in each TODO, and run " : "",
                 commandLine("tune", Made.Source, Made.Options));
    }
    return 0;
  }
};

} // namespace

Command importCommand() {
  const auto State = std::make_shared<ImportCommand>();
  return {
      .Name = "import",
      .Summary = "Takes in results from other machines and tuners, or turns a "
                 "T1 file into pragmas.",
      .Example = "pragmatune import gemm-a100.json.gz node2/results.db\n"
                 "pragmatune import node2/gemm.cu.tuned.toml\n"
                 "pragmatune import gemm-t1.json -i",
      .Options =
          {{"FILE", "",
            "A Kernel Tuner cache, a T4 or KTT file, a store, a .tuned.toml or "
            "a T1 file",
            &State->Files, true},
           {.Names = "--format",
            .ValueName = "NAME",
            .Help = "Refuse any other; by default, the contents decide",
            .Target = &State->Format,
            .Choices = {"t4", "kernel-tuner", "ktt", "store", "tuned", "t1"}},
           {"--store", "FILE", "The database of measurements",
            &State->StorePath},
           {"--kernel", "NAME", "The kernel of another tuner's results",
            &State->Kernel},
           {"--device", "NAME", "Its device", &State->Device},
           {"--problem", "n=SIZE", "Its problem size", &State->Size},
           {"-o,--output", "FILE",
            "The .tuned.toml to merge into, or the source to write for "
            "a T1 file",
            &State->Output},
           {.Names = "-i,--in-place",
            .Help = "Put a T1 file's pragmas into its kernel's file",
            .Target = &State->InPlace,
            .Excludes = {"--output"}},
           {"--json", "", "Print JSON", &State->AsJson}},
      .Run = [State] { return State->run(); }};
}

} // namespace pragmatune

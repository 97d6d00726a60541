#include "runtime/store/TunedFile.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"
#include "runtime/support/Toml.h"

#include <algorithm>
#include <cmath>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <regex>
#include <sstream>
#include <sys/file.h>

namespace pragmatune {
namespace {

constexpr std::int64_t FormatVersion = 2;

template <typename Kind>
const auto &member(const toml::table &Table, std::string_view Key) {
  const toml::node *Node = Table.get(Key);
  if (!Node || !Node->is<Kind>())
    failAt(Node ? *Node : Table,
           fmt::format("'{}' is missing or has the wrong type", Key));
  return *Node->as<Kind>();
}

std::vector<const toml::table *> tablesOf(const toml::table &Table,
                                          std::string_view Key) {
  std::vector<const toml::table *> Tables;
  if (!Table.contains(Key))
    return Tables;
  for (const toml::node &Item : member<toml::array>(Table, Key)) {
    if (!Item.is_table())
      failAt(Item, fmt::format("'{}' must hold tables", Key));
    Tables.push_back(Item.as_table());
  }
  return Tables;
}

Bindings readBindings(const toml::table &Table) {
  Bindings Values;
  for (const auto &[Key, Node] : Table) {
    Value &V = Values[std::string(Key.str())];
    if (Node.is_integer())
      V = Node.as_integer()->get();
    else if (Node.is_floating_point())
      V = Node.as_floating_point()->get();
    else if (Node.is_boolean())
      V = Node.as_boolean()->get();
    else if (Node.is_string())
      V = Node.as_string()->get();
    else
      failAt(Node, "expected a number, a bool or a string");
  }
  return Values;
}

std::set<std::string> readStrings(const toml::table &Table, const char *Key) {
  std::set<std::string> Strings;
  for (const toml::node &Item : member<toml::array>(Table, Key)) {
    if (!Item.is_string())
      failAt(Item, fmt::format("'{}' must hold strings", Key));
    Strings.insert(Item.as_string()->get());
  }
  return Strings;
}

TimedConfig readTimed(const toml::table &Table) {
  const double Time = Table["time_ms"].value_or(-1.0);
  if (!std::isfinite(Time) || Time < 0)
    failAt(Table, "'time_ms' is missing or is no time");
  return {readBindings(member<toml::table>(Table, "config")), Time,
          Table["objective"].value<double>()};
}

/// Format 1 does not say whether a device is a CPU. These are the names of our
/// own device, of PoCL's drivers, and of those of the makers of processors.
bool namesCpu(const std::string &Device) {
  static const std::regex Names("^(cpu|pthread|basic)($|-)| CPU\\b|Xeon|EPYC");
  return std::regex_search(Device, Names);
}

TunedResult readResult(const toml::table &Table) {
  TunedResult R{.Kernel = member<std::string>(Table, "kernel").get(),
                .Device = member<std::string>(Table, "device").get(),
                .Architecture = Table["architecture"].value_or(""),
                .Size = readBindings(member<toml::table>(Table, "problem")),
                .Fingerprint = member<std::string>(Table, "fingerprint").get(),
                .Goal = Table["goal"].value_or(""),
                .Maximize = Table["maximize"].value_or(false),
                .Best = readTimed(member<toml::table>(Table, "best")),
                .Default = readTimed(member<toml::table>(Table, "default"))};
  for (const toml::table *Finalist : tablesOf(Table, "finalists"))
    R.Finalists.push_back(readTimed(*Finalist));
  for (const toml::table *Values : tablesOf(Table, "rejected"))
    R.Rejected.push_back(readBindings(*Values));
  R.Definitions = Table["definitions"].value_or("");
  if (Table.contains("flags"))
    R.Flags = readStrings(Table, "flags");
  if (Table.contains("size_restrictions"))
    R.SizeRestrictions = readStrings(Table, "size_restrictions");
  R.OnCpu = Table["cpu"].value_or(!R.Flags && namesCpu(R.Device));
  R.Vacuous = Table["vacuous"].value_or("");
  R.Provisional = Table["provisional"].value_or(false);
  R.Compiler = Table["compiler"].value_or("");
  return R;
}

std::vector<TunedResult> readResults(const toml::table &Document) {
  const auto &Version = member<std::int64_t>(Document, "format");
  if (Version.get() > FormatVersion)
    failAt(Version, fmt::format("format {} is from a newer release of "
                                "pragmatune; upgrade to read it",
                                Version.get()));
  std::vector<TunedResult> Results;
  for (const toml::table *Table : tablesOf(Document, "result"))
    Results.push_back(readResult(*Table));
  return Results;
}

std::string quote(const std::string &Text) {
  std::ostringstream Stream;
  Stream << toml::toml_formatter(toml::value<std::string>(Text),
                                 toml::format_flags::allow_unicode_strings);
  return Stream.str();
}

// toml++ would sort the keys and spread a configuration over many lines.
std::string writeBindings(const Bindings &Values) {
  std::string Text;
  for (const auto &[Name, V] : Values) {
    const bool Bare = std::ranges::all_of(
        Name, [](unsigned char C) { return std::isalnum(C) || C == '_'; });
    const auto *Type = std::get_if<std::string>(&V);
    Text += fmt::format("{} {} = {}", Text.empty() ? "" : ",",
                        Bare ? Name : quote(Name),
                        Type ? quote(*Type) : toString(V));
  }
  return Text.empty() ? "{}" : "{" + Text + " }";
}

std::string writeTimed(const TimedConfig &Timed) {
  const auto Rounded = [](double Figure) {
    return toString(std::stod(fmt::format("{:.6g}", Figure)));
  };
  return fmt::format(
      "{{ time_ms = {}, {}config = {} }}", Rounded(Timed.TimeMs),
      Timed.Objective ? "objective = " + Rounded(*Timed.Objective) + ", " : "",
      writeBindings(Timed.Values));
}

std::string writeStrings(const std::set<std::string> &Strings) {
  std::vector<std::string> Quoted;
  std::ranges::transform(Strings, std::back_inserter(Quoted), quote);
  return fmt::format("[{}]", fmt::join(Quoted, ", "));
}

std::string writeResult(const TunedResult &R) {
  std::string Text = fmt::format("\n[[result]]\nkernel = {}\ndevice = {}\n",
                                 quote(R.Kernel), quote(R.Device));
  const auto Add = [&](const char *Key, const std::string &Written) {
    Text += fmt::format("{} = {}\n", Key, Written);
  };
  const auto AddIfAny = [&](const char *Key, const std::string &Words) {
    if (!Words.empty())
      Add(Key, quote(Words));
  };
  const auto AddIfSet = [&](const char *Key, bool IsSet) {
    if (IsSet)
      Add(Key, "true");
  };
  AddIfAny("architecture", R.Architecture);
  AddIfSet("cpu", R.OnCpu);
  AddIfAny("compiler", R.Compiler);
  Add("problem", writeBindings(R.Size));
  Add("fingerprint", quote(R.Fingerprint));
  AddIfAny("definitions", R.Definitions);
  if (R.Flags)
    Add("flags", writeStrings(*R.Flags));
  if (!R.SizeRestrictions.empty())
    Add("size_restrictions", writeStrings(R.SizeRestrictions));
  AddIfAny("goal", R.Goal);
  AddIfSet("maximize", R.Maximize);
  AddIfAny("vacuous", R.Vacuous);
  AddIfSet("provisional", R.Provisional);
  Add("best", writeTimed(R.Best));
  Add("default", writeTimed(R.Default));
  const auto AddList = [&](const char *Key, const auto &Items, auto Write) {
    if (Items.empty())
      return;
    Text += fmt::format("{} = [\n", Key);
    for (const auto &Item : Items)
      Text += fmt::format("  {},\n", Write(Item));
    Text += "]\n";
  };
  AddList("finalists", R.Finalists, writeTimed);
  AddList("rejected", R.Rejected, writeBindings);
  return Text;
}

bool replaces(const TunedResult &New, const TunedResult &Old) {
  return Old.subject() == New.subject() &&
         (!Old.Flags || Old.Flags == New.Flags) && Old.Goal == New.Goal &&
         Old.Maximize == New.Maximize;
}

/// With the same `-D` flags, another fingerprint means that the code changed.
bool outdates(const TunedResult &New, const TunedResult &Old) {
  return !New.Provisional && Old.Device == New.Device && Old.isOf(New.Kernel) &&
         Old.Fingerprint != New.Fingerprint &&
         Old.Definitions == New.Definitions;
}

} // namespace

std::filesystem::path tunedPath(const std::filesystem::path &Source) {
  return Source.string() + ".tuned.toml";
}

std::vector<TunedResult> readTunedFile(const std::filesystem::path &Path) {
  if (std::error_code Ignored; !std::filesystem::exists(Path, Ignored))
    return {};
  return readResults(readToml(Path));
}

std::vector<TunedResult> parseTunedFile(const std::string &Text,
                                        const std::string &Name) {
  return readResults(parseToml(Text, Name));
}

std::vector<TunedResult> readTunedResults(const Plan &P) {
  std::vector<TunedResult> Results;
  for (const std::string &File : P.Files)
    for (TunedResult &R : readTunedFile(tunedPath(File)))
      if (R.isOf(P) && !std::ranges::count(Results, R.key(), &TunedResult::key))
        Results.push_back(std::move(R));
  return Results;
}

void editTunedFile(
    const std::filesystem::path &Path,
    const std::function<void(std::vector<TunedResult> &)> &Edit) {
  // The folder is locked, since the file itself is replaced.
  const Descriptor Folder(
      open(std::filesystem::absolute(Path).parent_path().c_str(),
           O_RDONLY | O_CLOEXEC));
  flock(Folder.get(), LOCK_EX);

  std::vector<TunedResult> All = readTunedFile(Path);
  Edit(All);
  // Among the results of one subject, the latest stays the last.
  std::ranges::stable_sort(All, {}, &TunedResult::subject);
  std::string Text = fmt::format("# Written by `pragmatune tune`. Keep it in "
                                 "version control.\nformat = {}\n",
                                 FormatVersion);
  for (const TunedResult &R : All)
    Text += writeResult(R);
  if (std::filesystem::exists(Path) && readFile(Path).find("\r\n") != Text.npos)
    Text = replaceAll(Text, "\n", "\r\n");
  replaceFile(Path, std::move(Text));
}

std::vector<TunedResult>
updateTunedFile(const std::filesystem::path &Path,
                const std::vector<TunedResult> &Results) {
  std::vector<TunedResult> Dropped;
  editTunedFile(Path, [&](std::vector<TunedResult> &All) {
    for (const TunedResult &New : Results) {
      if (New.Provisional && std::ranges::any_of(All, [&](const auto &Old) {
            return !Old.Provisional && replaces(New, Old);
          }))
        continue;
      const auto IsOutdated = std::bind_front(outdates, std::cref(New));
      std::ranges::copy_if(All, std::back_inserter(Dropped), IsOutdated);
      std::erase_if(All, IsOutdated);
      std::erase_if(All, std::bind_front(replaces, std::cref(New)));
      All.push_back(New);
    }
  });
  return Dropped;
}

} // namespace pragmatune

#include "tool/Settings.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"
#include "runtime/support/Toml.h"

#include <map>
#include <variant>

namespace fs = std::filesystem;

namespace pragmatune {
namespace {

using Target =
    std::variant<std::string *, std::vector<std::string> *, bool *,
                 std::optional<std::size_t> *, std::optional<double> *>;
using Keys = std::map<std::string, Target>;

struct Reader {
  void need(bool Holds, std::string_view What) const {
    if (!Holds)
      failAt(Node, fmt::format("'{}' must be {}", Key, What));
  }
  void operator()(std::string *To) const {
    need(Node.is_string(), "a string");
    *To = Node.value_or("");
  }
  void operator()(bool *To) const {
    need(Node.is_boolean(), "true or false");
    *To = Node.value_or(false);
  }
  void operator()(std::optional<std::size_t> *To) const {
    need(Node.is_integer() && Node.as_integer()->get() > 0,
         "a whole number above 0");
    *To = Node.as_integer()->get();
  }
  void operator()(std::optional<double> *To) const {
    need(Node.value_or(0.0) > 0, "a number above 0");
    *To = Node.value<double>();
  }
  void operator()(std::vector<std::string> *To) const {
    need(Node.is_array(), "a list of strings");
    for (const toml::node &Item : *Node.as_array()) {
      need(Item.is_string(), "a list of strings");
      To->push_back(Item.as_string()->get());
    }
  }

  const std::string &Key;
  const toml::node &Node;
};

void readTable(const toml::table &Table, const std::string &Prefix,
               const Keys &Known) {
  for (const auto &[Name, Node] : Table) {
    const std::string Key = Prefix + std::string(Name.str());
    if (const auto Found = Known.find(Key); Found != Known.end()) {
      std::visit(Reader{Key, Node}, Found->second);
    } else if ((Key == "lint" || Key == "program") && Node.is_table()) {
      readTable(*Node.as_table(), Key + ".", Known);
    } else {
      std::vector<std::string> Names;
      for (const auto &Entry : Known)
        Names.push_back(Entry.first);
      failAt(Node,
             fmt::format("unknown key '{}'{}", Key, didYouMean(Key, Names)));
    }
  }
}

void anchorIncludePaths(std::vector<std::string> &Flags,
                        const fs::path &Folder) {
  for (std::size_t I = 0; I < Flags.size(); ++I) {
    std::string &Flag = Flags[I];
    if (I > 0 && (Flags[I - 1] == "-I" || Flags[I - 1] == "-isystem"))
      Flag = Folder / Flag;
    else if (Flag.starts_with("-I") && Flag != "-I")
      Flag = "-I" + (Folder / Flag.substr(2)).string();
  }
}

Settings readSettings(const fs::path &Path) {
  Settings S{.Path = Path};
  readTable(readToml(Path), "",
            {{"flags", &S.Flags},
             {"targets", &S.Targets},
             {"device", &S.Device},
             {"strategy", &S.Strategy},
             {"budget", &S.Budget},
             {"jobs", &S.Jobs},
             {"time_limit", &S.TimeLimit},
             {"timeout", &S.Timeout},
             {"lint.checks", &S.LintChecks},
             {"lint.werror", &S.LintWerror},
             {"program.build", &S.Program.Build},
             {"program.run", &S.Program.Run},
             {"program.measure", &S.Program.Measure},
             {"program.compare", &S.Program.Compare},
             {"program.ignore", &S.Program.Ignore},
             {"program.tolerance", &S.Program.Tolerance},
             {"program.root", &S.Program.Root}});
  anchorIncludePaths(S.Flags, Path.parent_path());
  return S;
}

} // namespace

Settings settingsFor(const fs::path &Source) {
  for (fs::path Place = fs::absolute(Source).lexically_normal();
       Place.has_relative_path();) {
    Place = Place.parent_path();
    if (std::error_code Ignored; fs::exists(Place / "pragmatune.toml", Ignored))
      return readSettings(Place / "pragmatune.toml");
  }
  return {};
}

} // namespace pragmatune

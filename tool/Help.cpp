#include "tool/Help.h"

#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

namespace pragmatune {
namespace {

std::string roff(std::string_view Text) {
  return "\\&" + replaceAll(replaceAll(Text, "\\", "\\e"), "-", "\\-") + "\n";
}

std::string manPage(const Command &Program,
                    const std::vector<Command> &Commands) {
  std::string Text =
      ".TH PRAGMATUNE 1 \"\" \"pragmatune " PRAGMATUNE_VERSION
      "\"\n.SH NAME\npragmatune \\- " +
      Program.Summary + "\n.SH SYNOPSIS\n.B pragmatune\n" +
      roff("COMMAND [OPTION...] [FILE...] [-- COMPILER_FLAG...]") +
      ".SH COMMANDS\n";
  for (const Command &C : Commands) {
    Text += ".SS " + C.Name + "\n" + roff(C.Summary);
    for (const Option &O : C.Options)
      Text += ".TP\n.B " +
              roff(replaceAll(O.Names, ",", ", ") +
                   (O.ValueName.empty() ? "" : " " + O.ValueName)) +
              roff(O.Help);
    Text += ".PP\n.EX\n" + roff(C.Example) + ".EE\n";
  }
  return Text + ".SH EXIT STATUS\n0 when done, 1 for an error or a finding, "
                "and 2 for wrong usage.\n"
                ".SH SEE ALSO\n.BR pragmatune-pragmas (7).\nThe manual is in "
                "share/doc/pragmatune, under "
                "the same prefix as this page.\n";
}

std::string completion(const std::vector<Command> &Commands) {
  std::string Names, Choices, Options;
  for (const Command &C : Commands) {
    Names += C.Name + " ";
    std::string Own;
    for (const Option &O : C.Options) {
      if (O.Names.starts_with('-'))
        Own += replaceAll(O.Names, ",", " ") + " ";
      if (!O.Choices.empty())
        Choices += fmt::format("  {}:{}:*) words='{}' ;;\n", C.Name, O.Names,
                               fmt::join(O.Choices, " "));
    }
    Options += fmt::format("  {}:*:-*) words='{}--help' ;;\n", C.Name, Own);
  }
  return fmt::format(R"(_pragmatune() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3:$2 in
{}{}  esac
  ((COMP_CWORD == 1)) && words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _pragmatune pragmatune
)",
                     Choices, Options, Names);
}

} // namespace

void writeHelp(const Command &Program, const std::vector<Command> &Commands,
               const std::filesystem::path &Folder) {
  replaceFiles({{Folder / "pragmatune.1", manPage(Program, Commands)},
                {Folder / "pragmatune.bash", completion(Commands)}});
}

} // namespace pragmatune

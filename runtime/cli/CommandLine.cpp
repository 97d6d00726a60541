#include "runtime/cli/CommandLine.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <cstring>

namespace pragmatune {

namespace {

const CLI::Validator AboveZero(
    [](const std::string &Text) -> std::string {
      double Number = 0;
      if (CLI::detail::lexical_cast(Text, Number) && Number > 0 &&
          Number < 1e18)
        return {};
      return fmt::format("expected a number above zero, not '{}'", Text);
    },
    "");

struct OptionAdder {
  CLI::App &App;
  const Option &Spec;

  CLI::Option *operator()(bool *Target) const {
    return App.add_flag(Spec.Names, *Target, Spec.Help);
  }
  CLI::Option *operator()(std::vector<std::string> *Target) const {
    return App.add_option(Spec.Names, *Target, Spec.Help)
        ->allow_extra_args(Spec.Greedy || !Spec.Names.starts_with('-'));
  }
  template <typename T>
  CLI::Option *operator()(std::optional<T> *Target) const {
    return App
        .add_option_function<T>(
            Spec.Names, [Target](const T &Given) { *Target = Given; },
            Spec.Help)
        ->check(AboveZero);
  }
  template <typename T> CLI::Option *operator()(T *Target) const {
    return App.add_option(Spec.Names, *Target, Spec.Help);
  }
};

void declare(CLI::App &App, const Command &Spec) {
  for (const Option &O : Spec.Options) {
    CLI::Option *Added = std::visit(OptionAdder{App, O}, O.Target);
    Added->type_name(O.ValueName)->required(O.Required);
    if (!O.Choices.empty())
      Added->check(CLI::IsMember(O.Choices));
    for (const std::string &Other : O.Excludes)
      Added->excludes(Other);
  }
  std::string Footer =
      Spec.CompilerFlags ? "Compiler flags follow --.\n\n" : "";
  Footer += "Example:";
  for (const std::string &Line : CLI::detail::split(Spec.Example, '\n'))
    Footer += "\n  " + Line;
  App.footer(Footer);
}

const Command &findCommand(const std::vector<Command> &Commands,
                           const std::string &Name) {
  std::vector<std::string> Names;
  for (const Command &C : Commands) {
    if (C.Name == Name)
      return C;
    Names.push_back(C.Name);
  }
  fail<UsageError>("unknown command '{}'{}", Name, didYouMean(Name, Names));
}

int parseAndRun(const Command &Program, const std::vector<Command> &Subcommands,
                const std::string &Version, std::vector<std::string> Words) {
  CLI::App App(Program.Summary, Program.Name);
  App.set_version_flag("--version", Version);
  declare(App, Program);
  for (const Command &C : Subcommands)
    declare(*App.add_subcommand(C.Name, C.Summary), C);
  App.require_subcommand(Subcommands.empty() ? 0 : 1);

  const Command *Chosen = &Program;
  if (!Subcommands.empty() && Words.empty()) {
    std::cerr << App.help();
    return 2;
  }
  if (!Subcommands.empty() && !Words[0].starts_with('-'))
    Chosen = &findCommand(Subcommands, Words[0]);
  const auto Dashes = std::ranges::find(Words, "--");
  if (Chosen->CompilerFlags && Dashes != Words.end()) {
    Chosen->CompilerFlags->assign(Dashes + 1, Words.end());
    Words.erase(Dashes, Words.end());
  }

  std::ranges::reverse(Words);
  try {
    App.parse(Words);
  } catch (const CLI::Success &Done) {
    return App.exit(Done);
  } catch (const CLI::ParseError &Problem) {
    fail<UsageError>("{}; see --help", Problem.what());
  }
  return Chosen->Run();
}

} // namespace

int runCommandLine(const Command &Program,
                   const std::vector<Command> &Subcommands,
                   const std::string &Version, int Argc, char **Argv) {
  // Past a limit on file size, a write should fail as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int Status =
        parseAndRun(Program, Subcommands, Version, {Argv + 1, Argv + Argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      fail("cannot write to standard output: {}", std::strerror(errno));
    return Status;
  } catch (const Diagnosed &) {
    return 1;
  } catch (const std::exception &Problem) {
    std::cerr << Program.Name << ": error: " << Problem.what() << '\n';
    return dynamic_cast<const UsageError *>(&Problem) ? 2 : 1;
  }
}

} // namespace pragmatune

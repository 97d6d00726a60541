#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Json.h"
#include "runtime/support/Text.h"
#include "tool/commands/Commands.h"
#include "tool/optimize/Optimizer.h"
#include "tool/rewrite/Diff.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

const char *toString(OptimizedKernel::Outcome Status) {
  return std::array{"improved", "kept", "skipped"}.at(
      static_cast<std::size_t>(Status));
}

struct OptimizeCommand {
  OptimizeOptions Options;
  bool InPlace = false;

  static void printAsJson(const Optimization &Result) {
    Json Kernels = Json::array();
    for (const OptimizedKernel &Each : Result.Kernels)
      Kernels.push_back({{"name", Each.Name},
                         {"tunables", Each.Tunables},
                         {"status", toString(Each.Status)},
                         {"reason", Each.Reason}});
    // A patch with other output is never offered.
    printJson(
        {{"kernels", Kernels},
         {"program",
          {{"same_output", Result.WhyUnproved.empty() ? Json(true) : Json()},
           {"speed_up", Result.SpeedUp}}},
         {"unproved", Result.WhyUnproved},
         {"flags", Result.Flags},
         {"diff", unifiedDiff(Result.Patch)}});
  }

  void printAsText(const Optimization &Result) const {
    for (const OptimizedKernel &Each : Result.Kernels)
      fmt::print("{} is {}: {}\n", Each.Name, toString(Each.Status),
                 Each.Reason);
    fmt::print("\n{}", unifiedDiff(Result.Patch));
    if (Result.Patch.Files.empty())
      return fmt::print(
          "Nothing was gained, and there is nothing to change.\n");
    if (std::ranges::count(Result.Kernels, OptimizedKernel::Outcome::Improved,
                           &OptimizedKernel::Status))
      fmt::print(
          "\nThe program is {:.2f}x as fast, and its output is the same.\n",
          Result.SpeedUp);
    else
      fmt::print("\n{}, so the patch changes no value.\n",
                 Options.Run.Device == "cpu"
                     ? "Times on the cpu device are no guide to a GPU"
                     : "Nothing was gained");
    if (!Result.WhyUnproved.empty())
      fmt::print(
          "The kernels were checked, and the whole program was not: {}\n",
          Result.WhyUnproved);
    else if (Options.Run.Device == "cpu")
      fmt::print("The patched program gives the same output.\n");
    if (!Result.Flags.empty())
      fmt::print("Other commands need these flags after --: {}\n",
                 fmt::join(Result.Flags, " "));
    fmt::print(
        "{}\n",
        InPlace
            ? "The patch has been applied."
            : "Apply the patch with 'patch -p1', or run this again with -i.");
  }

  int run() const {
    const Optimization Result = optimize(Options);
    std::vector<FileContents> Files;
    Files.reserve(Result.Patch.Files.size());
    for (const FileChange &Change : Result.Patch.Files)
      Files.push_back({Change.Path, Change.After});
    if (InPlace) {
      for (const FileChange &Change : Result.Patch.Files)
        if (readFile(Change.Path) != Change.Before) {
          fmt::print("{}", unifiedDiff(Result.Patch));
          fail("'{}' has been edited since it was read, so the patch is not "
               "applied",
               displayPath(Change.Path));
        }
      replaceFiles(Files);
    }
    Options.Run.AsJson ? printAsJson(Result) : printAsText(Result);
    return 0;
  }
};

} // namespace

Command optimizeCommand() {
  const auto State = std::make_shared<OptimizeCommand>();
  RunOptions &Run = State->Options.Run;
  Command C{
      .Name = "optimize",
      .Summary =
          "Tunes a program that has no pragmas, and prints a verified patch.",
      .Example = "pragmatune optimize main.cu --build make --run './app 4096'",
      .Options = {{"-i,--in-place", "", "Apply the patch", &State->InPlace},
                  {"--device", "ID",
                   "cuda:N, hip:N or opencl:N; or cpu, to annotate and check "
                   "with no GPU",
                   &Run.Device},
                  {"--kernel", "NAME", "Only this kernel; may be repeated",
                   &Run.Kernels},
                  {"--budget", "N", "The most configurations of each kernel",
                   &Run.Budget},
                  {"--time-limit", "S",
                   "The most seconds before the final proof",
                   &State->Options.TimeLimit},
                  {"-j,--jobs", "N",
                   "Variants compiled at once (default: one a core)",
                   &Run.Jobs},
                  {"--json", "", "Print JSON", &Run.AsJson}},
      .Run = [State] { return State->run(); }};
  State->Options.Source.addTo(C);
  State->Options.Program.addTo(C);
  return C;
}

} // namespace pragmatune

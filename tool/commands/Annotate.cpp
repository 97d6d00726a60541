#include "pragmas/Annotate.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/Json.h"
#include "runtime/support/Text.h"
#include "tool/SourceOptions.h"
#include "tool/commands/Commands.h"

#include <nlohmann/json.hpp>

namespace pragmatune {
namespace {

struct AnnotateCommand {
  SourceOptions Source;
  bool InPlace = false, AsJson = false;

  int run() const {
    if (Source.Files.size() > 1)
      fail<UsageError>("annotate takes one file");
    const Draft Made = annotate(Source.inputs()[0]);
    if (InPlace)
      replaceFile(Source.Files[0], Made.Bytes);
    if (AsJson)
      printJson({{"source", Made.Bytes},
                 {"kernels", Made.Kernels},
                 {"tunables", Made.Tunables},
                 {"placeholders", Made.Unknowns}});
    else if (!InPlace)
      std::fwrite(Made.Bytes.data(), 1, Made.Bytes.size(), stdout);
    fmt::print(stderr, "{}: drafted {} and {}{}\n", Source.Files[0],
               plural(Made.Tunables, "tunable"),
               plural(Made.Kernels, "launch description"),
               Made.Unknowns
                   ? fmt::format("; fill in {}", plural(Made.Unknowns, Unknown))
                   : "");
    return 0;
  }
};

} // namespace

Command annotateCommand() {
  const auto State = std::make_shared<AnnotateCommand>();
  Command C{
      .Name = "annotate",
      .Summary = "Drafts the pragmas for a file that has none, and prints it.",
      .Example = "pragmatune annotate saxpy.cu -i",
      .Options = {{"-i,--in-place", "", "Change the file", &State->InPlace},
                  {"--json", "", "Print JSON", &State->AsJson}},
      .Run = [State] { return State->run(); }};
  State->Source.addTo(C);
  return C;
}

} // namespace pragmatune

#include "tool/harness/OnlineFiles.h"

#include "runtime/backend/Architectures.h"
#include "runtime/exec/WorkerPool.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/store/TunedFile.h"
#include "runtime/support/Text.h"
#include "tool/harness/PlanWriter.h"
#include "tool/header/HeaderText.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// Why an application cannot launch L through us, or else "".
std::string whyNotOnline(const Plan &P, const Launch &L) {
  if (!L.DriverEntry.empty())
    return "it has a driver";
  if (!P.CompiledSizes.empty())
    return fmt::format("its size '{}' is compiled in", P.CompiledSizes[0].Name);
  for (const Argument &A : L.Arguments) {
    if (A.How == Passing::Symbol)
      return fmt::format("a call cannot set '{}'", A.Name);
    if (const auto Whole =
            std::ranges::find(L.Arguments, A.Parent, &Argument::Name);
        !A.Parent.empty() && Whole->How != Passing::ByValue)
      return fmt::format("'{}' is a pointer in the device's memory", A.Name);
    if (std::ranges::any_of(A.Computed.Operands, [&](const ExprText &Text) {
          return followsTunable(P, Text);
        }))
      return fmt::format("the host computes '{}' from a tunable", A.Name);
  }
  return "";
}

/// A std::string with any bytes.
std::string stringOf(std::string_view Bytes) {
  constexpr std::size_t Longest = 100;
  std::string Lines;
  for (std::string_view Rest = Bytes; !Rest.empty();) {
    const std::size_t Length =
        std::min({Rest.find('\n'), Longest, Rest.size() - 1}) + 1;
    Lines += "\n  " + stringLiteral(Rest.substr(0, Length));
    Rest.remove_prefix(Length);
  }
  return Bytes.empty()
             ? "{}"
             : fmt::format("std::string({}, {})", Lines, Bytes.size());
}

/// Throws Error where it does not compile.
std::string compileDefault(const Plan &P, std::size_t Index,
                           const std::string &Architecture) {
  Assignment Work{.Kernels = P,
                  .Target = describeArchitecture(Architecture),
                  .CompileSeconds = 600};
  Work.Size = problemsOf(P, &Work.Target)[0];
  Work.Kernels.Launches = {P.Launches[Index]};
  WorkerPool Compiler;
  Compiler.assign(std::move(Work));
  const Reply Made = Compiler.ask(0, {.Values = defaultConfig(P)});
  if (!Made.Result.ok())
    throw Error(Made.Result.Message);
  return Made.Binaries.at(0);
}

std::string prebuiltDefaults(const Plan &P, std::size_t Index,
                             std::vector<std::string> Architectures) {
  const Launch &L = P.Launches[Index];
  if (L.Dialect == Language::OpenCL)
    return "";
  const bool Asked = !Architectures.empty();
  // NVIDIA's code also runs on the later minor versions.
  if (!Asked && L.Dialect == Language::CUDA)
    Architectures = {"sm_75", "sm_80", "sm_90", "sm_100", "sm_120"};
  else if (!Asked)
    Architectures = {"gfx90a", "gfx942", "gfx1100"};
  std::string Text, Why;
  for (const std::string &Name : Architectures)
    try {
      Text += fmt::format("{{{}, {}}},\n", stringLiteral(Name),
                          stringOf(compileDefault(P, Index, Name)));
    } catch (const Error &Failure) {
      if (Asked)
        fail("cannot compile '{}' for {}: {}", L.Kernel, Name, Failure.what());
      Why = Failure.what();
    }
  if (Text.empty())
    fmt::print(
        stderr,
        "pragmatune: warning: '{}' will need a compiler at run time: {}\n",
        L.Kernel, Why);
  return Text;
}

std::string planText(Plan P) {
  for (std::string &File : P.Files)
    File = std::filesystem::path(File).filename();
  for (Launch &L : P.Launches) {
    L.Answer = {};
    L.DriverCode = {};
    L.DriverFiles.clear();
    for (Argument &A : L.Arguments)
      A.Computed.Code = {};
  }
  // The application's own data takes the place of a file.
  return writePlan(P, {[](const Source &Code) { return stringOf(Code.Text); },
                       [](const std::string &Path) {
                         return stringLiteral(
                             std::filesystem::path(Path).filename().string());
                       }});
}

} // namespace

std::vector<FileContents>
onlineFiles(const Analysis &Source, const std::filesystem::path &Header,
            const std::vector<std::string> &Architectures) {
  const std::map<const Launch *, std::string> Names = kernelIdentifiers(Source);
  std::string Declarations, Definitions;
  for (const Plan &P : Source.Plans) {
    const std::filesystem::path Results = tunedPath(P.Files.at(0));
    const std::string Tuned =
        readTunedFile(Results).empty() ? "" : readFile(Results);
    for (std::size_t I = 0; I < P.Launches.size(); ++I) {
      const Launch &L = P.Launches[I];
      if (const std::string Why = whyNotOnline(P, L); !Why.empty()) {
        fmt::print(stderr, "pragmatune: warning: '{}' gets no plan, since {}\n",
                   L.Kernel, Why);
        continue;
      }
      const std::string Head =
          fmt::format("pragmatune::OnlinePlan plan_{}()", Names.at(&L));
      Declarations += Head + "; // NOLINT\n";
      Definitions += fmt::format("\n{} {{\n  using namespace pragmatune;\n  "
                                 "return {{{},\n  {}, {}, {{{}}}}};\n}}\n",
                                 Head, planText(P), I, stringOf(Tuned),
                                 prebuiltDefaults(P, I, Architectures));
    }
  }
  if (Declarations.empty())
    fail("none of the kernels can be tuned online");
  const std::string Start =
      fmt::format("{}\n\n#include <pragmatune/Online.h>\n\n", OnlineMark);
  return {{Header, Start + Declarations},
          {std::filesystem::path(Header).replace_extension(".cpp"),
           Start +
               "#pragma GCC diagnostic ignored "
               "\"-Wmissing-field-initializers\"\n\n" +
               Declarations + Definitions}};
}

} // namespace pragmatune

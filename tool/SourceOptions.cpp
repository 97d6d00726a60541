#include "tool/SourceOptions.h"

#include "pragmas/parse/ParseJob.h"
#include "runtime/support/Error.h"
#include "tool/Settings.h"
#include "tool/Targets.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {

void SourceOptions::addTo(Command &C) {
  C.Options.insert(C.Options.end(),
                   {{.Names = "FILE",
                     .Help = "Annotated CUDA, HIP, OpenCL, C or C++ source",
                     .Target = &Files,
                     .Required = true},
                    {.Names = "--language",
                     .ValueName = "NAME",
                     .Help = "The language, where the extension does not tell",
                     .Target = &LanguageName,
                     .Choices = {"cuda", "hip", "opencl"}},
                    {"-p", "BUILD_DIR",
                     "Take flags from this folder's compile_commands.json",
                     &BuildDirectory}});
  C.CompilerFlags = &Flags;
}

std::vector<SourceInput> SourceOptions::inputs() const {
  std::vector<SourceInput> Inputs;
  for (const std::string &File : Files) {
    SourceInput &Input = Inputs.emplace_back(SourceInput{
        File, {}, settingsFor(File).Flags, BuildDirectory, Target, Edited});
    Input.Flags.insert(Input.Flags.end(), Flags.begin(), Flags.end());
    if (!LanguageName.empty())
      Input.Dialect = LanguageName == "cuda"  ? Language::CUDA
                      : LanguageName == "hip" ? Language::HIP
                                              : Language::OpenCL;
  }
  return Inputs;
}

std::vector<std::filesystem::path> SourceOptions::includeFolders() const {
  std::vector<std::filesystem::path> Folders;
  for (const SourceInput &Input : inputs())
    for (const std::string &Flag : prepareJob(Input).Flags)
      if (Flag.starts_with("-I") &&
          !std::ranges::count(Folders, std::filesystem::path(Flag.substr(2))))
        Folders.emplace_back(Flag.substr(2));
  return Folders;
}

Analysis SourceOptions::analyze(Review *Seen) const {
  std::optional<Analysis> Result = pragmatune::analyze(inputs(), false, Seen);
  if (!Result)
    throw Diagnosed();
  if (Result->Plans.empty() && Result->Tunables.empty())
    fail("'{}' has no '#pragma tune' with a 'param' or a 'kernel'; put a line "
         "such as '#pragma tune param(BLOCK: 32, 64, 128)' before a constant",
         fmt::join(Files, "', '"));
  if (Result->DependsOnToolkit && Target == ParseTarget())
    return analyzeFor(*this, *Result, installedTarget(), Seen);
  return std::move(*Result);
}

void SourceOptions::requireKernels(const Analysis &Found) const {
  if (Found.Plans.empty())
    fail("'{}' does not say how to launch a kernel; add '#pragma tune "
         "kernel(NAME) block(...) grid(...) args(...)', or tune the whole "
         "program with --build and --run",
         fmt::join(Files, "', '"));
}

void SourceOptions::requireTunedKernels(const Analysis &Found) const {
  requireKernels(Found);
  for (const Tunable &T : Found.Tunables)
    if (!T.PlanIndex)
      fmt::print(stderr,
                 "{}: warning: '{}' reaches no kernel that has a launch "
                 "description, and is not tuned\n",
                 T.Location, T.Param.Name);
    else if (T.Sites.empty())
      fmt::print(stderr,
                 "{}: warning: '{}' can be tuned but not rewritten: {}\n",
                 T.Location, T.Param.Name, T.WhyNoSite);
}

Analysis SourceOptions::analyzeKernels(Review *Seen) const {
  Analysis Result = analyze(Seen);
  requireTunedKernels(Result);
  return Result;
}

} // namespace pragmatune

#include "runtime/runner/KernelCache.h"

#include "runtime/plan/CodeFlags.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/LibraryHeaders.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/BinaryCache.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace pragmatune {

namespace {

/// More than a batch of variants, or the finalists of several kernels.
constexpr std::size_t MostHeld = 96;

} // namespace

CompileJob compileJob(const Plan &P, const Launch &L, const SourceText &Kernel,
                      const Source &Code, const Config &Values) {
  CompileJob Job{L.Dialect,
                 {Code.Name, instantiate(Code.Text, P.Parameters, Values),
                  Code.Flags, Code.LibraryNames},
                 instantiate(Kernel, P.Parameters, Values)};
  Job.SynchronizesGrid =
      !Code.SynchronizesGrid.empty() &&
      toInteger(evaluate(Code.SynchronizesGrid, Values)) != 0;
  for (const Argument &A : L.Arguments) {
    // A reference kernel need not use the symbols.
    const std::string Bare = A.Name.substr(A.Name.rfind(':') + 1);
    if (A.How == Passing::Symbol &&
        (&Code == &L.Code || Code.Text.find(Bare) != Code.Text.npos))
      Job.Symbols.push_back(A.Name);
  }
  return Job;
}

std::string KernelCache::keyOf(const Assignment &Work,
                               const CompileJob &Job) const {
  const DeviceInfo &Info = Work.Target;
  const std::string_view Gap("\0", 1);
  return digest(fmt::format(
      "{}", fmt::join(
                std::vector<std::string>{
                    PRAGMATUNE_VERSION, Info.Name, Info.Architecture,
                    Info.Driver, CompilerIdentity,
                    libraryHeadersDigest(Job.Code, /*SystemToo=*/true),
                    Work.Options.Compiler + flagsFromEnvironment(Job.Dialect),
                    fmt::format("{} {} {} {} {}", Info.WarpSize,
                                Work.Options.Sanitize,
                                Work.Options.Level != Checks::None,
                                Job.AsShipped, static_cast<int>(Job.Dialect)),
                    Job.Entry, Job.Code.Name, Job.Code.Text,
                    fmt::format("{}\n{}", fmt::join(Job.Code.Flags, Gap),
                                fmt::join(Job.Symbols, Gap))},
                Gap)));
}

KernelCache::Entry KernelCache::get(const Assignment &Work,
                                    const CompileJob &Job,
                                    const std::string &Binary) {
  Entry New{keyOf(Work, Job), nullptr, Binary};
  if (const auto Found = std::ranges::find(Held, New.Key, &Entry::Key);
      Found != Held.end()) {
    Held.splice(Held.begin(), Held, Found);
    return Held.front();
  }

  Guard.enter(Stage::Compile, Work.CompileSeconds);
  // `--keep` wants the compiler's log.
  if (New.Saved.empty() && Work.KeepDirectory.empty())
    New.Saved = findBinary(New.Key).value_or("");
  if (!New.Saved.empty()) {
    New.Code = Target.load(New.Saved);
  } else {
    New.Code = Target.compile(Job);
    New.Saved = New.Code->save();
    if (!New.Saved.empty())
      keepBinary(New.Key, New.Saved);
  }
  hold(New);
  return New;
}

void KernelCache::compileTogether(const Assignment &Work,
                                  const std::vector<CompileJob> &Jobs) {
  std::vector<CompileJob> Missing;
  std::vector<std::string> Keys;
  for (const CompileJob &Job : Jobs) {
    std::string Key = keyOf(Work, Job);
    if (!std::ranges::count(Held, Key, &Entry::Key) &&
        !std::ranges::count(Keys, Key)) {
      Missing.push_back(Job);
      Keys.push_back(std::move(Key));
    }
    if (Missing.empty())
      return;
  }
  if (Missing.size() < 2)
    return;
  Guard.enter(Stage::Compile, Work.CompileSeconds);
  std::vector<std::unique_ptr<Kernel>> Made = Target.compileTogether(Missing);
  for (std::size_t I = 0; I < Made.size(); ++I)
    hold({.Key = Keys[I], .Code = std::move(Made[I]), .Joined = true});
}

void KernelCache::forgetJoined() {
  Held.remove_if(std::mem_fn(&Entry::Joined));
}

void KernelCache::hold(Entry New) {
  Held.push_front(std::move(New));
  if (Held.size() > MostHeld)
    Held.pop_back();
}

} // namespace pragmatune

#include "tool/gate/OtherHosts.h"

#include "runtime/plan/Variant.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"
#include "tool/gate/CudaHosts.h"
#include "tool/gate/OpenCLHosts.h"

#include <functional>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using Words = HostText::Words;

/// Returns whether the host has a kernel of its own called Name.
bool defines(const HostText &Host, std::string_view Name) {
  for (const std::size_t At : Host.find({Name, "("})) {
    const std::vector<Words> Parameters = Host.listAt(At + 2);
    if (!Parameters.empty() &&
        Parameters.back().data()[Parameters.back().size() + 1] == "{")
      return true;
  }
  return false;
}

/// Returns whether File loads the OpenCL source at Path.
bool loads(const HostText &Host, const fs::path &File, const fs::path &Path,
           const std::string &Kernel) {
  const fs::path Namesake = File.parent_path() / Path.filename();
  if (File.parent_path() == Path.parent_path() &&
      Host.mentions(stringLiteral(Kernel)) && !Host.mentions(".cl\""))
    return true;
  return Host.mentions(Path.filename().native()) &&
         (Namesake == Path || !exists(Namesake));
}

/// Calls Visit for each other file that loads or launches a kernel of P, once
/// for each such kernel. With Edits, it is read as a rewrite leaves it.
void forEachHost(const Project &Around, const Plan &P, bool Edits,
                 const std::function<void(const fs::path &, const HostText &,
                                          const Launch &)> &Visit) {
  if (P.Launches.empty())
    return;
  const bool IsOpenCL = P.Launches[0].Dialect == Language::OpenCL;
  for (const std::string &Path : P.Files)
    for (const fs::path &File : Around.hostsAround(Path, IsOpenCL)) {
      const HostText Host(Around.withHeaders(File),
                          Edits ? &Around.source() : nullptr);
      for (const Launch &L : P.Launches)
        if (const std::string Name = plainKernelName(L.Kernel);
            IsOpenCL ? Around.source().Hosts.contains(File) ||
                           loads(Host, File, fs::canonical(Path), Name)
                     : !defines(Host, Name) &&
                           !Host.find({Name, "<", "<", "<"}).empty())
          Visit(File, Host, L);
    }
}

} // namespace

std::vector<Finding> findInUnparsedLaunches(const Analysis &Source,
                                            const Review &Seen,
                                            const TunableValues &Changes) {
  std::vector<Finding> Found;
  const HostText Host(Source.Contents, &Source);
  for (const Plan &P : Source.Plans)
    for (const Launch &L : P.Launches)
      if (L.Dialect != Language::OpenCL)
        compareCudaLaunches({Host, Source, P, L, Changes, Found},
                            plainKernelName(L.Kernel), Seen.ParsedGrids);
  for (const auto &[Index, V] : Changes)
    findUnmeasuredLaunches(Host, Source.Tunables[Index], V, Found);
  return Found;
}

std::vector<Finding> findInOtherHosts(const Project &Around,
                                      const Analysis &Source,
                                      const TunableValues &Changes,
                                      bool ByHeader) {
  std::vector<Finding> Found;
  for (const Plan &P : Source.Plans) {
    if (configOf(Source, P, Changes) == defaultConfig(P))
      continue;
    forEachHost(
        Around, P, /*Edits=*/!ByHeader,
        [&](const fs::path &, const HostText &Host, const Launch &L) {
          const HostComparison Both(Host, Source, P, L, Changes, Found);
          if (L.Dialect != Language::OpenCL) {
            if (compareCudaLaunches(Both, plainKernelName(L.Kernel), {}))
              Both.findCopies("second-definition");
          } else if (!ByHeader || !Host.find({".", "options"}).empty()) {
            compareOpenCLHost(Both);
          }
        });
  }
  return Found;
}

std::vector<std::string> hostsOf(const Project &Around,
                                 const Analysis &Source) {
  std::vector<std::string> Hosts;
  for (const Plan &P : Source.Plans)
    forEachHost(Around, P, /*Edits=*/false,
                [&](const fs::path &File, const HostText &, const Launch &) {
                  if (!std::ranges::count(Hosts, displayPath(File)))
                    Hosts.push_back(displayPath(File));
                });
  return Hosts;
}

} // namespace pragmatune

// Finds where an OpenCL program says the work-group size that it was seen to
// launch. Hosts are read as text, so this goes by values and by names.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_WORKGROUPS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_WORKGROUPS_H

#include "pragmas/annotate/KernelFacts.h"

namespace pragmatune {

class WorkGroups {
public:
  WorkGroups(const std::vector<std::string> &Paths, Knobs &Found);

  /// Gives Facts a launch with the block's knobs. Its code has been read.
  void addLaunch(KernelFacts &Facts, bool IsWanted);
  /// Tells each knob which hosts have its value too.
  void findCopies();
  /// Returns the kernels that the hosts create by name, and of Defined, those
  /// whose names they have in any string.
  std::set<std::string> kernelsInUse(std::set<std::string> Defined) const;
  /// Returns whether K may be in the work-group size of Kernel, which has no
  /// recorded launch to tell.
  bool mayLaunchWith(const std::string &Kernel, const Knob &K) const;

  /// The bytes of each host, by real path.
  std::map<std::string, std::string> Hosts;

private:
  using Words = std::vector<std::string_view>;

  void markRounding(Knob &K);
  std::vector<Words> localSizesOf(const std::string &Kernel,
                                  bool OnlyOwn = false) const;
  bool roundsDown(const std::string &Kernel, const Knob &K) const;
  bool definesAs(const std::string &Name, std::int64_t Number) const;
  Terms sideOf(const KernelFacts &Facts, std::size_t Axis);

  Knobs &Found;
  /// The words of all hosts, from appendStatements.
  Words All;
};

} // namespace pragmatune

#endif

// Puts a variant's text between the prelude and the table that exports it.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_UNIT_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_UNIT_H

#include "runtime/backend/cpu/Compiler.h"

namespace pragmatune {

struct CpuUnit {
  /// Includes the files of the prelude that the variant needs.
  std::string Header;
  /// What follows Header.
  std::string Text;
  /// Those of the user's flags that mean something to a host compiler.
  std::string Standard = "-std=gnu++17";
  std::vector<std::string> SearchPath;
  /// The user's build has `-G`.
  bool Debug = false;
  /// It needs the instrumentation that prelude/Hooks.h answers.
  bool HasHooks = false, HasVolatile = false;
};

CpuUnit composeCpuUnit(const CompileJob &Job, const CpuTarget &Target,
                       std::size_t SharedAlignment);

} // namespace pragmatune

#endif

#ifndef PRAGMATUNE_PRAGMAS_LOWER_COPIES_H
#define PRAGMATUNE_PRAGMAS_LOWER_COPIES_H

#include "pragmas/lower/Model.h"

namespace pragmatune {

/// Makes edit sites of the marked literals and of the hosts' definitions of T,
/// whose values have been read. Sources has the parsed files of the command.
/// Reports those that have another value.
void addCopies(Model &File, const Clause &Param, BoundTunable &T,
               const std::map<std::string, std::string> &Sources,
               const TunableTable &All);

} // namespace pragmatune

#endif

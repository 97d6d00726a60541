// The values and the default of each tunable.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_VALUES_H
#define PRAGMATUNE_PRAGMAS_LOWER_VALUES_H

#include "pragmas/lower/Model.h"

namespace pragmatune {

constexpr std::size_t MostValues = 100'000;

/// A `param` of the file, and the entry of the table that it stands for.
struct ParamUse {
  Binding Written;
  std::size_t Index = 0;
};

/// Completes the table's entries, and reports mistakes. An entry that another
/// file has completed must get the same values.
void readValues(Model &File, const std::vector<ParamUse> &Params,
                TunableTable &Table);

} // namespace pragmatune

#endif

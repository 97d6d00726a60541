#ifndef PRAGMATUNE_RUNTIME_MEASURE_NPY_H
#define PRAGMATUNE_RUNTIME_MEASURE_NPY_H

#include "runtime/measure/Elements.h"

namespace pragmatune {

/// The array in a NumPy file, as Count elements of Type. Numbers are converted,
/// and records are taken byte for byte. Throws Error where the file is damaged
/// or has another size.
Bytes readNpy(const std::string &Path, const ElementType &Type,
              std::size_t Count);

} // namespace pragmatune

#endif

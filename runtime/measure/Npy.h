#ifndef PRAGMATUNE_RUNTIME_MEASURE_NPY_H
#define PRAGMATUNE_RUNTIME_MEASURE_NPY_H

#include "runtime/measure/Elements.h"

namespace pragmatune {

/// The array in a NumPy file, as Count elements of Type. Numbers are converted,
/// and records are taken byte for byte, as is a file that has neither NumPy's
/// extension nor its header. Throws Error where the file is damaged or has
/// another size.
Bytes readNpy(const std::string &Path, const ElementType &Type,
              std::size_t Count);

/// Throws Error unless the file holds just that, with nothing to convert.
void checkNpy(const std::string &Path, const ElementType &Type,
              std::size_t Count);

/// The file for an array of Type. Structs become records.
std::string npyFile(const ElementType &Type, std::span<const std::byte> Data);

} // namespace pragmatune

#endif

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_JSON_H
#define PRAGMATUNE_RUNTIME_SUPPORT_JSON_H

#include <nlohmann/json.hpp>

namespace pragmatune {

using Json = nlohmann::ordered_json;

/// Prints a command's result. Bytes that are not UTF-8 become U+FFFD.
void printJson(const Json &Document);

} // namespace pragmatune

#endif

#include "runtime/support/Json.h"

#include <fmt/format.h>

namespace pragmatune {

void printJson(const Json &Document) {
  fmt::print("{}\n",
             Document.dump(2, ' ', false, Json::error_handler_t::replace));
}

} // namespace pragmatune

#include "runtime/search/Strategies.h"

namespace pragmatune {

std::unique_ptr<Strategy> makeAuto(const SearchContext &Context) {
  if (Context.Budget && Context.Domain.size().Count <= *Context.Budget)
    return makeExhaustive(Context);
  return makeRandom(Context);
}

} // namespace pragmatune

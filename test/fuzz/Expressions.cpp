// A plan's expressions. What parses must print as text of the same value.

#include "runtime/plan/Formula.h"

#include <cstdlib>

using namespace pragmatune;

static std::string outcomeOf(const Expr &E) try {
  return toString(evaluate(E, {{"n", 1000}, {"x", 0.5}, {"T", "float"}}));
} catch (const Error &) {
  return "no value";
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, std::size_t Size) {
  std::optional<Expr> Parsed;
  try {
    Parsed = Expr::parse({Data, Size});
  } catch (const SyntaxError &) {
    return 0;
  }
  if (outcomeOf(Expr::parse(Parsed->str())) != outcomeOf(*Parsed))
    std::abort();
  return 0;
}

#include "tool/GoalOptions.h"

#include "runtime/tune/Objective.h"

namespace pragmatune {

void GoalOptions::addTo(Command &C) {
  C.Options.insert(C.Options.end(),
                   {{"--minimize", "EXPR",
                     "Prefer the results of 'tune --minimize EXPR'", &Minimize},
                    {.Names = "--maximize",
                     .ValueName = "EXPR",
                     .Help = "Prefer the results of 'tune --maximize EXPR'",
                     .Target = &Maximize,
                     .Excludes = {"--minimize"}}});
}

Analysis GoalOptions::applyTo(Analysis Source) const {
  if (const std::string Goal = Minimize + Maximize; !Goal.empty())
    for (Plan &P : Source.Plans)
      P = withObjective(std::move(P), Goal, Minimize.empty());
  return Source;
}

} // namespace pragmatune

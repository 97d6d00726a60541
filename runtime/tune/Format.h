// Numbers and failures as `tune` and `check` print them.

#ifndef PRAGMATUNE_TUNE_FORMAT_H
#define PRAGMATUNE_TUNE_FORMAT_H

#include "runtime/plan/ValueJson.h"
#include "runtime/space/Space.h"
#include "runtime/tune/Result.h"

namespace pragmatune {

/// Three or four digits: "0.0421", "12.5", "1840".
std::string formatFigure(double Amount);
/// As in "12.5 ms".
std::string formatTime(double Milliseconds);
/// As in "1280" or "about 3.1e+15".
std::string formatCount(const SpaceSize &Size);
/// An integer, where it fits one.
Json countJson(long double Count);

/// As in "28 ok, 2 wrong".
std::string formatCounts(const StatusCounts &Counts);
Json toJson(const StatusCounts &Counts);
/// Adds the members of Usage that are known to Object.
void addToJson(Json &Object, const Resources &Usage);

/// The line of a failure's message that says most, such as a compiler's first
/// error.
std::string gist(const std::string &Message);

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_FORMAT_H

// The text of a tuned header. docs/builds.md describes what it declares.

#ifndef PRAGMATUNE_TOOL_HEADER_HEADERTEXT_H
#define PRAGMATUNE_TOOL_HEADER_HEADERTEXT_H

#include "tool/header/Table.h"

namespace pragmatune {

/// Throws Error where two plans need one macro.
std::string headerText(const Analysis &Source,
                       const std::vector<HeaderTable> &Tables);

/// A value as a macro gives it, with the suffix of the source's literal.
std::string macroText(const Tunable &T, const Config &Values);

/// The host's functions for one launch of a table that has entries.
std::string lookUpText(const HeaderTable &Table, const Launch &L,
                       const std::string &Name);

/// What each kernel is called in generated code. It goes without its template
/// arguments, unless that is ambiguous.
std::map<const Launch *, std::string> kernelIdentifiers(const Analysis &Source);

/// A file of tool/header/text.
std::string_view headerPart(std::string_view Name);

} // namespace pragmatune

#endif

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_TEXT_H
#define PRAGMATUNE_RUNTIME_SUPPORT_TEXT_H

#include <string>
#include <string_view>
#include <vector>

namespace pragmatune {

/// 32 hexadecimal digits that are the same in every release.
std::string digest(std::string_view Bytes);

/// The candidate that Name is most likely a misspelling of, or else "".
std::string closestName(std::string_view Name,
                        const std::vector<std::string> &Candidates);
/// "; did you mean 'X'?", or else "".
std::string didYouMean(std::string_view Name,
                       const std::vector<std::string> &Candidates);

/// Text as one word for a POSIX shell.
std::string shellQuote(std::string_view Text);
/// Text as a C or C++ string literal in ASCII.
std::string stringLiteral(std::string_view Text);

/// Text with each From, which is not empty, replaced by To.
std::string replaceAll(std::string_view Text, std::string_view From,
                       std::string_view To);

/// Where the text proper starts: after a UTF-8 byte order mark, if it has one.
std::size_t textStart(std::string_view Bytes);

/// The line break to write into a source file, which is that of its first line.
const char *lineBreakOf(std::string_view Bytes);

/// Text with a line feed for each CR that ends a line alone, as it does for a
/// compiler. Offsets stay.
std::string withLineFeeds(std::string Text);

/// The parts between separators, empty ones included.
std::vector<std::string> split(std::string_view Text, char Separator);

/// "1 size" or "2 sizes".
std::string plural(std::size_t Count, std::string_view Noun);

/// Rows in aligned, indented columns. Align has 'l' or 'r' for the first
/// columns, and its last letter serves the rest.
std::string formatTable(const std::vector<std::vector<std::string>> &Rows,
                        std::string_view Align);

} // namespace pragmatune

#endif

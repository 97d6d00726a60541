#include "pragmas/parse/RawString.h"

#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

namespace pragmatune {

std::optional<Unquoted> unquoteRawStrings(std::string_view Bytes) {
  if (Bytes.find("R\"") == Bytes.npos)
    return std::nullopt;
  Unquoted Result{std::string(Bytes)};
  const auto Blank = [&](std::size_t At, std::size_t Count) {
    Result.Text.replace(At, Count, Count, ' ');
  };
  for (std::size_t At = textStart(Bytes); At < Bytes.size();) {
    const std::string_view Rest = Bytes.substr(At);
    if (Rest.starts_with("R\"")) {
      const std::size_t Open = Rest.find('(');
      const std::string Closing =
          ")" + std::string(Rest.substr(2, Open - 2)) + "\"";
      const std::size_t Close = Rest.find(Closing, Open);
      if (Close == Rest.npos)
        return std::nullopt;
      Blank(At, Open + 1);
      Blank(At + Close, Closing.size());
      if (Result.Start == 0)
        Result.Start = At + Open + 1;
      At += Close + Closing.size();
    } else if (Rest[0] == '#') {
      At += std::min(Rest.find('\n'), Rest.size());
    } else if (Rest.starts_with("//") || Rest.starts_with("/*") ||
               std::isspace(static_cast<unsigned char>(Rest[0]))) {
      At += tokenLength(Rest);
    } else if (Result.Start > 0 && (Rest[0] == ';' || Rest[0] == ',')) {
      Blank(At++, 1);
    } else {
      return std::nullopt;
    }
  }
  return Result.Start > 0 ? std::optional(Result) : std::nullopt;
}

} // namespace pragmatune

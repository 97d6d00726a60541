#include "pragmas/lint/FileRanges.h"

#include <filesystem>

using namespace clang;

namespace pragmatune {
namespace {

FileRange fileRangeAt(SourceLocation Location, const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedExpansionLoc(Location);
  const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  std::error_code NotOnDisk;
  return {Entry ? std::filesystem::canonical(Entry->getName().str(), NotOnDisk)
                      .string()
                : "",
          Offset};
}

class Collector final : public DiagnosticConsumer {
public:
  explicit Collector(std::vector<Finding> &Into) : Into(Into) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    const bool IsOurs = Info.getID() >= diag::DIAG_UPPER_LIMIT;
    if (Level == DiagnosticsEngine::Note) {
      // Those that only point somewhere mean nothing without their place.
      if (IsOurs && !Into.empty() && !Message.ends_with(" here"))
        Into.back().Message += "; " + Message.str().str();
      return;
    }
    // A Reporter passes the check's name after the message.
    const std::string Check =
        IsOurs && Info.getNumArgs() == 2 ? Info.getArgStdStr(1) : "";
    Into.push_back({.Check = Check.empty() ? "annotation" : Check,
                    .Message = Message.str().str(),
                    .IsError = Level >= DiagnosticsEngine::Error});
    if (Info.getLocation().isValid())
      Into.back().Where =
          fileRangeAt(Info.getLocation(), Info.getSourceManager());
  }

private:
  std::vector<Finding> &Into;
};

} // namespace

FileRange fileRangeOf(TokenSpan Run, const SourceManager &Sources) {
  FileRange Whole = fileRangeAt(Run.front().Location, Sources);
  // The tokens of a macro's text all stand where it is used.
  if (Run.front().Location.isFileID() && Run.back().Location.isFileID() &&
      Run.front().Location <= Run.back().Location)
    Whole.Length = Sources.getFileOffset(Run.back().Location) +
                   Run.back().Text.size() - Whole.Offset;
  return Whole;
}

std::unique_ptr<DiagnosticConsumer> makeCollector(std::vector<Finding> &Into) {
  return std::make_unique<Collector>(Into);
}

} // namespace pragmatune

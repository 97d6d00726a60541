#include "pragmas/syntax/SourceError.h"

#include "runtime/support/Text.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace pragmatune {
namespace {

/// More than a screenful helps nobody.
constexpr std::size_t MostDiagnostics = 50;

} // namespace

SourceError misspelt(const Token &Name, const std::string &Message,
                     const std::vector<std::string> &Candidates) {
  SourceError M{Name.Location, Message + didYouMean(Name.Text, Candidates)};
  const std::string Closest = closestName(Name.Text, Candidates);
  if (!Closest.empty() && Name.Location.isFileID())
    M.Fix = FixItHint::CreateReplacement(
        CharSourceRange::getCharRange(
            Name.Location, Name.Location.getLocWithOffset(Name.Text.size())),
        Closest);
  return M;
}

void Reporter::show(DiagnosticsEngine &Engine, DiagnosticIDs::Level Level,
                    const SourceError &M) {
  if (M.Message.empty() ||
      (Shown.size() >= MostDiagnostics &&
       (Failed || Level != DiagnosticIDs::Error)) ||
      !Shown
           .insert(M.Location.printToString(Engine.getSourceManager()) +
                   M.Message)
           .second)
    return;
  DiagnosticIDs &IDs = *Engine.getDiagnosticIDs();
  Engine.Report(M.Location, IDs.getCustomDiagID(Level, "%0"))
      << M.Message << M.Check << M.Fix;
  if (!M.Note.empty())
    Engine.Report(M.NoteLocation,
                  IDs.getCustomDiagID(DiagnosticIDs::Note, "%0"))
        << M.Note;
}

void Reporter::error(DiagnosticsEngine &Engine, const SourceError &M) {
  show(Engine, DiagnosticIDs::Error, M);
  Failed = true;
}

void Reporter::warn(DiagnosticsEngine &Engine, const SourceError &M) {
  show(Engine, DiagnosticIDs::Warning, M);
}

bool Reporter::attempt(DiagnosticsEngine &Engine,
                       llvm::function_ref<void()> Work) {
  try {
    Work();
    return true;
  } catch (const SourceError &M) {
    error(Engine, M);
    return false;
  }
}

} // namespace pragmatune

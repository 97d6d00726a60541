#include "pragmas/lower/Copies.h"

#include "pragmas/host/Dependencies.h"

using namespace clang;

namespace pragmatune {
namespace {

bool hasValue(const ValueSite &Copy, const Value &Wanted) {
  if (const auto *Name = std::get_if<std::string>(&Wanted))
    return abbreviates(Copy.Text, *Name);
  // Only C's own reading knows octal and hexadecimal numbers.
  const std::string Number =
      Copy.Text.substr(0, Copy.Text.size() - Copy.Site.After.size());
  Value Given = parseValue(Number);
  if (!std::holds_alternative<double>(Given) || Number.starts_with("0x"))
    Given = literalOf(Number).value_or(Given);
  return convertLike(Given, Wanted) == Wanted;
}

bool isInsideSite(const EditSite &Inner, const TunableTable &All) {
  return llvm::any_of(All, [&](const BoundTunable &T) {
    return llvm::any_of(T.Sites, [&](const EditSite &Outer) {
      return Outer.File == Inner.File && Outer.Offset <= Inner.Offset &&
             Inner.Offset < Outer.Offset + Outer.Length;
    });
  });
}

/// A host is no part of the parse, and is loaded for the diagnostic.
SourceLocation locationOf(const EditSite &Site, const Snapshot &Parse,
                          StringRef Bytes) {
  SourceLocation Start = Parse.locate({Site.File, 1});
  SourceManager &Sources = Parse.sources();
  if (Start.isInvalid())
    if (const auto Entry =
            Sources.getFileManager().getOptionalFileRef(Site.File);
        Entry && std::size_t(Entry->getSize()) == Bytes.size())
      Start = Sources.getLocForStartOfFile(
          Sources.getOrCreateFileID(*Entry, SrcMgr::C_User));
  return Start.isValid() ? Start.getLocWithOffset(Site.Offset) : Start;
}

} // namespace

void addCopies(Model &File, const Clause &Param, BoundTunable &T,
               const std::map<std::string, std::string> &Sources,
               const TunableTable &All) {
  const std::map<std::string, std::string> &Hosts = File.File.Hosts;
  std::vector<ValueSite> Copies = marksOf(Param, Sources);
  llvm::append_range(Copies, File.File.hostSites(Param));
  // A host that passes the macro makes a definition in the kernel needless.
  if (T.Form == BindingForm::FlagMacro && !File.File.hostSites(Param).empty() &&
      llvm::any_of(llvm::make_second_range(Hosts), [&](StringRef Bytes) {
        return Bytes.contains("-D" + T.Identifier + "=") ||
               Bytes.contains("-D " + T.Identifier + "=");
      }))
    std::erase_if(T.Sites,
                  [](const EditSite &Site) { return Site.Length == 0; });

  for (const ValueSite &Copy : Copies) {
    if (isInsideSite(Copy.Site, All))
      continue;
    if (hasValue(Copy, T.Param.Default)) {
      T.Sites.push_back(Copy.Site);
      // An integer that is written as a real, as in `ceil(n / 256.0)`, stays
      // one.
      if (std::holds_alternative<std::int64_t>(T.Param.Default) &&
          StringRef(Copy.Text).contains('.'))
        T.Sites.back().After.insert(0, ".0");
      continue;
    }
    const bool InHost = Hosts.contains(Copy.Site.File);
    const SourceError Disagreement{
        .Location = locationOf(Copy.Site, File.parse(),
                               (InHost ? Hosts : Sources).at(Copy.Site.File)),
        .Message =
            fmt::format("'{}' is {} here, and {} elsewhere", T.Identifier,
                        Copy.Text, toString(T.Param.Default)),
        .Check = "mark-mismatch"};
    // Beside a definition, the comment may only name a function's parameter.
    if (InHost || T.Form == BindingForm::Marked)
      File.Report.error(File.parse().diagnostics(), Disagreement);
    else
      File.warn(Disagreement);
  }
}

} // namespace pragmatune

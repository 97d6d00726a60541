#ifndef PRAGMATUNE_TEST_UNIT_PRAGMAS_EXTRACTION_H
#define PRAGMATUNE_TEST_UNIT_PRAGMAS_EXTRACTION_H

#include "SourceFolder.h"

#include "pragmas/extract/Extractor.h"
#include "runtime/plan/Variant.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>

#include <regex>

namespace pragmatune {

/// Parses a file in which `/*N=*/4/**/` marks the value of the tunable N.
class Extraction : public SourceFolder {
protected:
  void load(const std::string &Name, const std::string &Text,
            const std::vector<std::string> &Flags = {},
            std::vector<Placeholder> Placeholders = {}) {
    Source.reset();
    Unit.reset();
    ParseJob Job = prepareJob({.Path = write(Name, Text), .Flags = Flags});
    for (const Placeholder &H : Placeholders)
      if (H.IsMacro)
        Job.Defines[H.Identifier] = H.Default;
    Messages = std::make_unique<clang::TextDiagnosticBuffer>();
    Unit = std::make_unique<TranslationUnit>(Job, TranslationUnit::Stage::Parse,
                                             *Messages);
    static const std::regex Mark(R"(/\*((?:\w+::)*(\w+))=\*/(.*?)/\*\*/)");
    for (const auto &[File, Bytes] : Unit->contents())
      for (std::sregex_iterator M(Bytes.begin(), Bytes.end(), Mark), End;
           M != End; ++M) {
        auto H = std::ranges::find(Placeholders, M->str(1), &Placeholder::Name);
        if (H == Placeholders.end())
          H = Placeholders.insert(H,
                                  {M->str(1), M->str(2), false, {}, M->str(3)});
        H->Sites.push_back({File, static_cast<std::size_t>(M->position(3)),
                            static_cast<std::size_t>(M->length(3))});
      }
    Source = std::make_unique<Extractor>(*Unit, Placeholders);
  }

  /// The last declaration of that qualified name.
  const clang::NamedDecl &named(const std::string &Name) const {
    const clang::NamedDecl *Found = nullptr;
    const std::function<void(const clang::DeclContext &)> Search =
        [&](const clang::DeclContext &Scope) {
          for (const clang::Decl *D : Scope.decls())
            if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(D))
              Search(*cast<clang::DeclContext>(D));
            else if (const auto *N = dyn_cast<clang::NamedDecl>(D);
                     N && N->getQualifiedNameAsString() == Name)
              Found = N;
        };
    Search(*Unit->context().getTranslationUnitDecl());
    if (!Found)
      fail("the test's source has no '{}'", Name);
    return *Found;
  }

  Extract kernel(const std::string &Name = "k",
                 const std::string &AlsoNeeded = "") const {
    return Source->kernel(named(Name), AlsoNeeded);
  }

  /// Text with the defaults in its placeholders, or else the values given.
  std::string fill(const SourceText &Text, const Config &Values = {}) const {
    std::vector<Parameter> Parameters;
    for (const Placeholder &H : Source->placeholders())
      Parameters.push_back({.Name = H.Name, .Default = H.Default});
    return instantiate(Text, Parameters, Values);
  }

  /// The errors and then the notes, a line each.
  std::string diagnostics() const {
    std::string Text;
    for (auto M = Messages->err_begin(); M != Messages->err_end(); ++M)
      Text += M->second + "\n";
    for (auto M = Messages->note_begin(); M != Messages->note_end(); ++M)
      Text += M->second + "\n";
    return Text;
  }

  std::unique_ptr<clang::TextDiagnosticBuffer> Messages;
  std::unique_ptr<TranslationUnit> Unit;
  std::unique_ptr<Extractor> Source;
};

inline Placeholder macroPlaceholder(const std::string &Name,
                                    const std::string &Default) {
  return {Name, Name, true, {}, Default};
}

} // namespace pragmatune

#endif

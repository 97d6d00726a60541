#include "pragmas/extract/DriverFiles.h"

#include "pragmas/extract/Slice.h"
#include "pragmas/parse/Libraries.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace pragmatune {

using namespace clang;

namespace {

class CallFinder : public DynamicRecursiveASTVisitor {
public:
  explicit CallFinder(const Slice &Code)
      : Code(Code), Source(Code.Shape->Code) {}

  bool TraverseDecl(Decl *D) override {
    if (D && !isa<TranslationUnitDecl>(D) &&
        Source.pieceAt(D->getLocation()) == Nowhere)
      return true;
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitCXXMemberCallExpr(CXXMemberCallExpr *Call) override {
    const CXXMethodDecl *Method = Call->getMethodDecl();
    const int At =
        Source.pieceAt(Source.Unit.sources().getFileLoc(Call->getExprLoc()));
    Resolved.insert(At);
    if (!Method || !Code.hasPiece(At) ||
        Method->getQualifiedNameAsString() != "pragmatune::Driver::path")
      return true;
    const auto *View =
        dyn_cast<CXXConstructExpr>(Call->getArg(0)->IgnoreImplicit());
    if (View && View->getNumArgs() == 1 && !View->isValueDependent())
      if (const std::optional<std::string> Name =
              View->getArg(0)->tryEvaluateString(Source.Unit.context()))
        Found.emplace(At, DriverFile{*Name, true});
    return true;
  }

  void addUnresolved() {
    for (const int At : Code.pieces()) {
      const ArrayRef<Piece> Next = ArrayRef(Source.Pieces).drop_front(At);
      if (Next.size() > 4 && isListed(Next[0][0], ". ->") &&
          Next[1][0] == "path" && Next[2][0] == "(" &&
          Next[3][0].starts_with('"') && Next[4][0] == ")" &&
          !Resolved.contains(At + 1))
        Found.emplace(At + 1, DriverFile{Next[3][0].trim('"').str()});
    }
  }

  /// By piece.
  std::multimap<int, DriverFile> Found;

private:
  const Slice &Code;
  const Stream &Source;
  llvm::DenseSet<int> Resolved;
};

} // namespace

std::vector<DriverFile> findDriverFiles(const Slice &Code) {
  CallFinder Finder(Code);
  Finder.TraverseDecl(Code.Shape->Code.Unit.context().getTranslationUnitDecl());
  Finder.addUnresolved();
  const auto Files = llvm::make_second_range(Finder.Found);
  return {Files.begin(), Files.end()};
}

} // namespace pragmatune

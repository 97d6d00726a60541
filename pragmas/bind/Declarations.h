// Looks names up in the user's code from any location. Sema cannot: a directive
// may name what comes after it, or what is local to another function.

#ifndef PRAGMATUNE_PRAGMAS_BIND_DECLARATIONS_H
#define PRAGMATUNE_PRAGMAS_BIND_DECLARATIONS_H

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <map>

namespace pragmatune {

struct Declaration {
  /// Of a template, the pattern.
  const clang::NamedDecl *Node;
  clang::SourceLocation Location;
  /// The block, class or template that it is in. Invalid in a namespace.
  clang::SourceRange Scope;
  /// With its namespaces, classes and functions.
  std::string QualifiedName;
};

bool isKernel(const clang::NamedDecl &D);
/// A variable that is `const` and has an initialiser, or an enumerator.
bool isConstant(const clang::NamedDecl &D);

class Declarations {
public:
  using Filter = llvm::function_ref<bool(const clang::NamedDecl &)>;

  explicit Declarations(clang::ASTContext &Context);

  /// In order of appearance. Name may have some of its scopes.
  std::vector<const Declaration *> named(const std::string &Name,
                                         Filter Wanted = nullptr) const;
  /// What C++ would find at Location, or null.
  const Declaration *visible(const std::string &Name,
                             clang::SourceLocation Location,
                             Filter Wanted = nullptr) const;
  const Declaration *next(const std::string &Name,
                          clang::SourceLocation Location,
                          Filter Wanted = nullptr) const;
  /// The visible one, or else the closest that is outside any function, or else
  /// the closest.
  const Declaration *nearest(const std::string &Name,
                             clang::SourceLocation Location,
                             Filter Wanted = nullptr) const;
  bool inScope(const Declaration &D, clang::SourceLocation Location) const;

  std::vector<const Declaration *> all(Filter Wanted) const;
  std::vector<std::string> names(Filter Wanted) const;

  /// Returns every function, constructors and operators too.
  const std::vector<const clang::FunctionDecl *> &functions() const {
    return Functions;
  }

  /// The uses of templates that give explicit arguments.
  const std::vector<const clang::DeclRefExpr *> &templateUses() const {
    return TemplateUses;
  }
  const std::vector<const clang::IfStmt *> &constexprIfs() const {
    return ConstexprIfs;
  }

private:
  class Collector;

  const clang::SourceManager &Sources;
  std::vector<Declaration> InOrder;
  std::map<std::string, std::vector<std::size_t>> ByName;
  std::vector<const clang::NamespaceDecl *> Namespaces;
  std::vector<const clang::FunctionDecl *> Functions;
  std::vector<const clang::DeclRefExpr *> TemplateUses;
  std::vector<const clang::IfStmt *> ConstexprIfs;
};

} // namespace pragmatune

#endif

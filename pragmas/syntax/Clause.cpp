#include "pragmas/syntax/Clause.h"

#include "runtime/support/Text.h"

#include <clang/Basic/SourceManager.h>

#include <map>

using namespace clang;

namespace pragmatune {
namespace {

Token needName(TokenSpan &Run, const Clause &C) {
  if (std::optional<Token> Name = takeName(Run))
    return *Name;
  reject(Run.empty() ? C.Keyword.Location : Run[0].Location,
         "expected a name in '{}'", C.Keyword.Text);
}

Token needPath(TokenSpan &Run, const Clause &C, bool LeaveCount = false) {
  const std::optional<Token> Path = takePath(Run, LeaveCount);
  return Path ? *Path : needName(Run, C);
}

/// What follows Separator, which has to start Run.
TokenSpan after(std::string_view Separator, TokenSpan Run, const Token &Name) {
  if (Run.empty() || Run[0] != Separator)
    reject(Run.empty() ? Name.Location : Run[0].Location,
           "expected '{}' after '{}'", Separator, Name.Text);
  if (Run.size() == 1)
    reject(Run[0].Location, "expected a value after '{}'", Separator);
  return Run.drop_front();
}

void needEnd(TokenSpan Rest) {
  if (!Rest.empty())
    reject(Rest[0].Location, "expected ',' or ')' before '{}'", Rest[0].Text);
}

void parseParam(Clause &C, TokenSpan Body) {
  ClauseItem &Tunable = C.Items.emplace_back(ClauseItem{needName(Body, C)});
  Tunable.Value = after(":", Body, Tunable.Name);
}

template <std::size_t Most> void parseOperands(Clause &C, TokenSpan Body) {
  C.Operands = commaList(Body, C.Keyword.Location);
  if (C.Operands.size() > Most)
    reject(C.Operands[Most][0].Location, "'{}' takes {}{}", C.Keyword.Text,
           Most > 1 ? "at most " : "", plural(Most, "expression"));
}

void parseDefinitions(Clause &C, TokenSpan Body) {
  for (TokenSpan Part : commaList(Body, C.Keyword.Location)) {
    ClauseItem &Defined = C.Items.emplace_back(ClauseItem{needName(Part, C)});
    Defined.Value = after("=", Part, Defined.Name);
  }
}

void parseNames(Clause &C, TokenSpan Body) {
  for (TokenSpan Part : commaList(Body, C.Keyword.Location)) {
    C.Items.push_back({needName(Part, C)});
    needEnd(Part);
  }
}

void parseBuffers(Clause &C, TokenSpan Body) {
  for (TokenSpan Part : commaList(Body, C.Keyword.Location)) {
    ClauseItem &Buffer = C.Items.emplace_back(ClauseItem{needPath(Part, C)});
    if (C.Kind == ClauseKind::Expect)
      Buffer.Value = after("=", Part, Buffer.Name);
    else
      needEnd(Part);
  }
}

void parseFiles(Clause &C, TokenSpan Body) {
  C.Operands = commaList(Body, C.Keyword.Location);
  llvm::for_each(C.Operands, fileName);
}

void parseFunction(Clause &C, TokenSpan Body) {
  ClauseItem &Function = C.Items.emplace_back(ClauseItem{needName(Body, C)});
  if (!Body.empty() && Body[0] == "<") {
    const std::optional<std::size_t> End = templateEnd(Body, 0);
    if (!End)
      reject(Body[0].Location, "this '<' is never closed");
    Function.Value = Body.take_front(*End);
    Body = Body.drop_front(*End);
  }
  if (C.Kind == ClauseKind::Kernel && !Body.empty())
    reject(Body[0].Location, "expected ')' after the kernel's name");
  if (C.Kind == ClauseKind::Reference && !Body.empty() && Body[0] == "(") {
    const std::size_t Close = closingBracket(Body, 0);
    C.Call = commaList(Body.slice(1, Close - 1), Body[0].Location);
    Body = Body.drop_front(std::min(Close + 1, Body.size()));
  }
  if (Body.empty())
    return;
  C.Operands = {after(",", Body, Function.Name)};
  fileName(C.Operands[0]);
}

void parseProblem(Clause &C, TokenSpan Body) {
  const std::size_t Colon = llvm::find(Body, ":") - Body.begin();
  if (Colon == Body.size())
    reject(C.Keyword.Location,
           "expected names, ':' and sizes, as in 'problem(n: 1024)'");
  parseNames(C, Body.take_front(Colon));
  C.Operands = commaList(Body.drop_front(Colon + 1), Body[Colon].Location);
  for (const TokenSpan Row : C.Operands)
    if (const std::vector<TokenSpan> Values = problemValues(C, Row);
        Values.size() != C.Items.size() ||
        llvm::any_of(Values, std::mem_fn(&TokenSpan::empty)))
      reject(Row[0].Location, "expected {} in parentheses",
             plural(C.Items.size(), "size"));
}

void parseArguments(Clause &C, TokenSpan Body) {
  for (TokenSpan Part : commaList(Body, C.Keyword.Location)) {
    ClauseItem &Argument = C.Items.emplace_back(
        ClauseItem{needPath(Part, C, /*LeaveCount=*/true)});
    if (!Part.empty() && Part[0] == "[") {
      const std::size_t Close = closingBracket(Part, 0);
      if (Close == 1)
        reject(Part[1].Location, "expected the number of elements");
      Argument.Count = Part.slice(1, Close - 1);
      Part = Part.drop_front(Close + 1);
    }
    if (!Part.empty() && Part[0] == "[")
      reject(Part[0].Location, "a buffer has one size; multiply the extents");
    if (!Part.empty())
      Argument.Value = after("=", Part, Argument.Name);
  }
}

struct Grammar {
  std::string_view Keyword;
  ClauseKind Kind;
  void (*Parse)(Clause &, TokenSpan);
  /// It is part of a launch description.
  bool NeedsKernel = true;
};

constexpr Grammar Grammars[] = {
    {"param", ClauseKind::Param, parseParam, false},
    {"default", ClauseKind::Default, parseOperands<1>, false},
    {"let", ClauseKind::Let, parseDefinitions, false},
    {"restrict", ClauseKind::Restrict, parseOperands<1>, false},
    {"host", ClauseKind::Host, parseFiles, false},
    {"kernel", ClauseKind::Kernel, parseFunction, false},
    {"problem", ClauseKind::Problem, parseProblem},
    {"block", ClauseKind::Block, parseOperands<3>},
    {"grid", ClauseKind::Grid, parseOperands<3>},
    {"threads", ClauseKind::Threads, parseOperands<3>},
    {"shared", ClauseKind::Shared, parseOperands<1>},
    {"args", ClauseKind::Args, parseArguments},
    {"out", ClauseKind::Out, parseBuffers},
    {"scratch", ClauseKind::Scratch, parseBuffers},
    {"reference", ClauseKind::Reference, parseFunction},
    {"expect", ClauseKind::Expect, parseBuffers},
    {"tolerance", ClauseKind::Tolerance, parseOperands<2>},
    {"flops", ClauseKind::Flops, parseOperands<1>},
    {"bytes", ClauseKind::Bytes, parseOperands<1>},
    {"metric", ClauseKind::Metric, parseDefinitions},
    {"minimize", ClauseKind::Minimize, parseOperands<1>},
    {"maximize", ClauseKind::Maximize, parseOperands<1>},
    {"driver", ClauseKind::Driver, parseFunction},
};

class ClauseParser {
public:
  ClauseParser(DiagnosticsEngine &Engine, Reporter &Report)
      : Engine(Engine), Report(Report) {}

  void parse(const Directive &D) {
    Report.attempt(Engine, [&] {
      if (D.Body.empty())
        reject(D.Begin, "expected a clause after '#pragma tune'");
      for (TokenSpan Rest = D.Body; !Rest.empty();)
        Rest = clause(D, Rest);
    });
  }

  std::vector<Clause> Clauses;

private:
  /// After a misspelling, the clause that was probably meant, if any.
  const Grammar *grammarOf(const Token &Keyword) {
    const auto Find = [](std::string_view Name) {
      const Grammar *G = std::ranges::find(Grammars, Name, &Grammar::Keyword);
      return G == std::end(Grammars) ? nullptr : G;
    };
    if (const Grammar *Exact = Find(Keyword.Text))
      return Exact;
    std::vector<std::string> Keywords;
    for (const Grammar &G : Grammars)
      Keywords.emplace_back(G.Keyword);
    Report.error(
        Engine,
        misspelt(Keyword, "unknown clause '" + Keyword.Text + "'", Keywords));
    return Find(closestName(Keyword.Text, Keywords));
  }

  /// Gives what follows the clause.
  TokenSpan clause(const Directive &D, TokenSpan Run) {
    if (!Run[0].isIdentifier())
      reject(Run[0].Location, "expected a clause, not '{}'", Run[0].Text);
    const Grammar *G = grammarOf(Run[0]);
    const bool Opens = Run.size() > 1 && Run[1] == "(";
    const std::size_t Close = Opens ? closingBracket(Run, 1) : Run.size();
    if (G) {
      Clause C{G->Kind, Run[0], &D};
      C.Broken = !Report.attempt(Engine, [&] {
        if (!Opens)
          reject(Run[0].Location, "expected '(' after '{}'", Run[0].Text);
        if (Close == Run.size() && Run.size() > 2 && Run[2].isIdentifier())
          C.Items.push_back({Run[2]});
        if (Close == Run.size())
          reject(Run[1].Location, "the brackets of '{}' do not match",
                 Run[0].Text);
        G->Parse(C, Run.slice(2, Close - 2));
      });
      Report.attempt(Engine, [&] { add(std::move(C), *G); });
    }
    Run = Run.drop_front(std::min(Close + 1, Run.size()));
    return Run.drop_front(Run.size() > 1 && Run[0] == ",");
  }

  void add(Clause C, const Grammar &G) {
    if (C.Kind == ClauseKind::Default)
      return addDefault(C);
    std::optional<std::size_t> &Kernel =
        Kernels[Engine.getSourceManager().getFileID(C.Parent->Begin)];
    if (C.Kind == ClauseKind::Kernel)
      Kernel = Clauses.size();
    if (G.NeedsKernel && !Kernel)
      reject(C.Keyword.Location,
             "'{}' needs a 'kernel(NAME)' before it in this file", G.Keyword);
    C.Kernel = Kernel;
    Clauses.push_back(std::move(C));
  }

  void addDefault(const Clause &C) {
    if (Clauses.empty() || Clauses.back().Kind != ClauseKind::Param ||
        !Clauses.back().Operands.empty())
      reject(C.Keyword.Location, "'default' must come right after a 'param'");
    Clauses.back().Operands = C.Operands;
    Clauses.back().Broken |= C.Broken;
  }

  DiagnosticsEngine &Engine;
  Reporter &Report;
  std::map<FileID, std::optional<std::size_t>> Kernels;
};

} // namespace

std::vector<TokenSpan> commaList(TokenSpan Run, SourceLocation Near) {
  const std::vector<TokenSpan> Parts = split(Run, ",");
  for (const TokenSpan Part : Parts)
    if (Part.empty())
      reject(Run.empty() ? Near : std::min(Part.begin(), &Run.back())->Location,
             "expected a name or an expression");
  return Parts;
}

std::vector<TokenSpan> problemValues(const Clause &Problem, TokenSpan Row) {
  if (Problem.Items.size() > 1 && Row[0] == "(" &&
      closingBracket(Row, 0) == Row.size() - 1)
    return split(Row.drop_front().drop_back(), ",");
  return {Row};
}

std::optional<Token> takePath(TokenSpan &Run, bool LeaveCount) {
  std::optional<Token> Path = takeName(Run);
  while (Path && Run.size() > 1) {
    if ((Run[0] == "." || Run[0] == "->") && Run[1].isIdentifier()) {
      Path->Text += "." + Run[1].Text;
      Run = Run.drop_front(2);
    } else if (Run.size() > 2 && Run[0] == "[" && Run[2] == "]" &&
               Run[1].Text.size() < 10 &&
               llvm::all_of(Run[1].Text, llvm::isDigit) &&
               !(LeaveCount && (Run.size() == 3 || Run[3] == "="))) {
      Path->Text += "[" + Run[1].Text + "]";
      Run = Run.drop_front(3);
    } else {
      break;
    }
  }
  return Path;
}

std::string fileName(TokenSpan Run) {
  const std::string &Text = Run[0].Text;
  if (Run.size() != 1 || Run[0].Kind != Token::Class::String ||
      Text[0] != '"' || Text.size() == 2)
    reject(Run[0].Location, "expected a file name in quotes");
  std::string Name;
  for (std::size_t I = 1; I + 1 < Text.size(); ++I)
    Name += Text[I] == '\\' ? Text[++I] : Text[I];
  return Name;
}

std::vector<Clause> parseClauses(const std::vector<Directive> &Directives,
                                 DiagnosticsEngine &Engine, Reporter &Report) {
  ClauseParser Parser(Engine, Report);
  for (const Directive &D : Directives)
    Parser.parse(D);
  return std::move(Parser.Clauses);
}

} // namespace pragmatune

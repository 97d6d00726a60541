#include "runtime/backend/cpu/Translate.h"

#include "runtime/backend/Backend.h"
#include "runtime/backend/cpu/Ptx.h"
#include "runtime/backend/cpu/Refusals.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {
namespace {

class Translator {
public:
  Translator(std::vector<CpuToken> &Tokens, std::size_t Alignment)
      : Tokens(Tokens), Alignment(Alignment) {}

  void run() {
    for (std::size_t I = 0; I < Tokens.size(); ++I) {
      translate(I);
      followScope(I);
    }
  }

private:
  std::string_view text(std::size_t I) const {
    return I < Tokens.size() ? Tokens[I].Text : "";
  }

  /// The index of the first token from I that is one of Ends, and is in no
  /// brackets that open on the way.
  std::size_t find(std::size_t I, std::string_view Ends) const {
    for (int Depth = 0; I < Tokens.size(); ++I) {
      char First = text(I)[0];
      if (Depth <= 0 && Ends.find(First) != Ends.npos)
        break;
      Depth += (First == '(' || First == '[' || First == '{') -
               (First == ')' || First == ']' || First == '}');
    }
    return I;
  }

  /// Removes the word at I with its parentheses, and gives what they hold.
  std::string takeCall(std::size_t I) {
    std::size_t Close = find(I + 2, ")");
    std::string Arguments;
    for (std::size_t J = I; J <= Close && J < Tokens.size(); ++J) {
      Tokens[J].Replacement = "";
      if (J < I + 2 || J == Close)
        continue;
      if (text(J - 1).end() != text(J).begin())
        Arguments += ' ';
      Arguments += text(J);
    }
    return Arguments;
  }

  /// Returns the text of the string literals from I on, and moves I past them.
  std::string takeLiterals(std::size_t &I) const {
    std::string Text;
    for (; text(I).ends_with('"'); ++I) {
      const std::string_view Literal = text(I);
      if (Literal.starts_with('R')) {
        const std::size_t Open = Literal.find('(') + 1;
        Text += Literal.substr(Open, Literal.rfind(')') - Open);
      } else {
        const std::string_view Inside = Literal.substr(1, Literal.size() - 2);
        Text += replaceAll(replaceAll(Inside, "\\n", "\n"), "\\t", " ");
      }
    }
    return Text;
  }

  /// Turns `asm("..." : OUTPUTS : INPUTS)` into a statement that names each
  /// operand, and then does what the PTX says.
  void translateAssembly(std::size_t Asm) {
    const std::size_t Open = find(Asm, "("), Close = find(Open + 1, ")");
    std::size_t I = Open + 1;
    const std::string Ptx = takeLiterals(I);
    std::string Operands, Ties;
    for (std::size_t Count = 0; I < Close; ++I) {
      if (!text(I).starts_with('"') || text(I + 1) != "(")
        continue;
      const std::string_view Constraint = text(I).substr(1);
      const std::string Name = ptxOperandName(Count++);
      if (Constraint[0] >= '0' && Constraint[0] <= '9')
        Ties += fmt::format("put({}, {}); ",
                            ptxOperandName(std::stoi(std::string(Constraint))),
                            Name);
      Operands += fmt::format(
          "{}{} = ({}); ",
          Constraint.find_first_of("=+") == 0 ? "auto &" : "const auto ", Name,
          takeCall(I));
      I = find(I + 2, ")");
    }
    for (I = Asm; I <= Close && I < Tokens.size(); ++I)
      Tokens[I].Replacement = "";
    try {
      Tokens[Asm].Replacement =
          fmt::format("do {{ {}{{ using namespace ::pragmatune::ptx; {}{} }} "
                      "}} while (0)",
                      Operands, Ties, translatePtx(Ptx));
    } catch (const Error &Unknown) {
      refuseOnCpu(Tokens[Asm], "this inline assembly", Unknown.what());
    }
  }

  void translate(std::size_t I) {
    std::string_view Word = text(I);
    if (Word == "__shared__")
      translateShared(I);
    else if (Word == "__constant__")
      Tokens[I].Replacement = placeVariable(I, "");
    else if (Word == "__launch_bounds__")
      translateLaunchBounds(I);
    else if (isAssemblyKeyword(Word))
      translateAssembly(I);
    else if (Word == "return" && text(I + 1) == ";")
      translateReturn(I);
    else if (Word.starts_with("#pragma") && Word.find("unroll") != Word.npos)
      // Host compilers reject counts that GPU compilers take, such as 0.
      Tokens[I].Replacement = "";
  }

  /// Lets the scheduler tell a thread that returns, which a barrier does not
  /// wait for, from one that goes around the barrier.
  void translateReturn(std::size_t I) {
    Tokens[I].Replacement = "{ ::pragmatune::noteReturn(); return";
    Tokens[I + 1].Replacement = "; }";
  }

  void translateLaunchBounds(std::size_t I) {
    std::string Bounds = takeCall(I);
    std::size_t Body = find(I, "{;");
    if (text(Body) == "{")
      Tokens[Body].Replacement =
          fmt::format("{{ ::pragmatune::launchBounds({{}}, {});", Bounds);
  }

  /// What stands for the qualifier at I. C++ allows no `alignas` in the middle
  /// of a declaration, and Alignment is more than kernels ask for.
  std::string placeVariable(std::size_t I, std::string_view Storage) {
    if (text(I + 1) == "alignas")
      takeCall(I + 1);
    return fmt::format("{} __attribute__((aligned({})))", Storage, Alignment);
  }

  void translateShared(std::size_t I) {
    std::size_t End = find(I, ";");
    for (std::size_t J = Statement; J < End; ++J)
      if (text(J) == "extern")
        return translateDynamicShared(J, I, End);
    // Without `used`, a variable that is never written would read as zero.
    Tokens[I].Replacement =
        placeVariable(I, "thread_local __attribute__((used))");
  }

  /// Points each `NAME[]` at the block's dynamic shared memory. A function gets
  /// a pointer, since GCC drops a declaration's label inside a template.
  void translateDynamicShared(std::size_t Extern, std::size_t Shared,
                              std::size_t End) {
    bool Local = BodyDepth > 0;
    Tokens[Shared].Replacement = "";
    Tokens[Extern].Replacement = Local ? "" : "extern __thread";
    for (std::size_t I = Statement; I + 2 < End; ++I) {
      if (text(I) == "alignas")
        takeCall(I);
      if (text(I + 1) != "[" || text(I + 2) != "]")
        continue;
      if (Local) {
        Tokens[I].Replacement = fmt::format("(*const {})", text(I));
        Tokens[I + 1].Replacement = Tokens[I + 2].Replacement = "";
      }
      if (std::size_t Last = find(I, ",;"); Last < Tokens.size())
        Tokens[Last].Replacement =
            (Local ? " = ::pragmatune::DynamicSharedPointer()"
                   : " __asm__(\"pragmatune_dynamic\")") +
            std::string(text(Last));
    }
  }

  void followScope(std::size_t I) {
    std::string_view Word = text(I);
    if (Word == "{" && (BodyDepth > 0 || !opensNamespace(I)))
      ++BodyDepth;
    else if (Word == "}" && BodyDepth > 0)
      --BodyDepth;
    if (Word == "{" || Word == "}" || Word == ";" || Word[0] == '#')
      Statement = I + 1;
  }

  bool opensNamespace(std::size_t Brace) const {
    return text(Statement) == "namespace" ||
           text(Statement + 1) == "namespace" || text(Brace - 2) == "extern";
  }

  std::vector<CpuToken> &Tokens;
  std::size_t Alignment;
  /// The first token of the current statement or declaration.
  std::size_t Statement = 0;
  /// The number of open braces, other than those of namespaces.
  int BodyDepth = 0;
};

} // namespace

std::string translateForHost(std::string_view Preprocessed,
                             const CompileJob &Job, std::size_t Alignment) {
  std::vector<CpuToken> Tokens = mainFileTokens(Preprocessed);
  refuseGpuOnly(Tokens, Job.Code.LibraryNames);
  Translator(Tokens, Alignment).run();
  return applyReplacements(Preprocessed, Tokens);
}

} // namespace pragmatune

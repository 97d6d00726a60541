#include "runtime/backend/cpu/Ptx.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <regex>
#include <set>

namespace pragmatune {
namespace {

using Words = std::vector<std::string>;

bool matches(const std::string &Text, const char *Pattern) {
  static thread_local std::map<const char *, std::regex> Compiled;
  return std::regex_match(Text,
                          Compiled.try_emplace(Pattern, Pattern).first->second);
}

bool isType(const std::string &Modifier) {
  return matches(Modifier, "pred|[bus](8|16|32|64)|[us]4|f32|f64|tf32|"
                           "(b?f16|e4m3|e5m2)(x2)?");
}

/// Returns whether a modifier only concerns caches, scopes or the last bits.
bool changesNothing(const std::string &Modifier) {
  return matches(Modifier, "sync|aligned|global|shared(::cta)?|const|weak|nc|"
                           "c[agsv]|lu|w[bt]|L[12](::\\w+)?|cta|gpu|sys|"
                           "approx|full|ftz|noftz|rn|v[248]");
}

std::string trimmed(std::string_view Text) {
  const std::size_t First = Text.find_first_not_of(' ');
  return First == Text.npos
             ? ""
             : std::string(
                   Text.substr(First, Text.find_last_not_of(' ') + 1 - First));
}

/// Splits at the commas that are in no braces or brackets.
Words splitOperands(std::string_view Text) {
  Words Parts(1);
  int Depth = 0;
  for (const char C : Text) {
    Depth += (C == '{' || C == '[') - (C == '}' || C == ']');
    if (C == ',' && Depth == 0)
      Parts.emplace_back();
    else if (C != ' ')
      Parts.back() += C;
  }
  std::erase(Parts, "");
  return Parts;
}

/// Returns the operands in braces, or those around a `|`, or else the one.
Words listed(const std::string &Operand) {
  return Operand.starts_with('{')
             ? splitOperands(Operand.substr(1, Operand.size() - 2))
             : split(Operand, '|');
}

std::string specialRegister(const std::string &Name) {
  static const std::map<std::string, std::string> Expressions = {
      {"tid", "threadIdx"},
      {"ntid", "blockDim"},
      {"ctaid", "blockIdx"},
      {"nctaid", "gridDim"},
      {"laneid", "__lane_id()"},
      {"warpid", "pragmatune::threadRank() / warpSize"},
      {"smid", "0"},
      {"clock", "clock64()"},
      {"clock64", "clock64()"},
      {"globaltimer", "clock64()"},
      {"lanemask_eq", "(1ULL << __lane_id())"},
      {"lanemask_lt", "((1ULL << __lane_id()) - 1)"},
      {"lanemask_le", "((2ULL << __lane_id()) - 1)"},
      {"lanemask_ge", "-(1ULL << __lane_id())"},
      {"lanemask_gt", "-(2ULL << __lane_id())"},
      {"WARP_SZ", "warpSize"}};
  const std::size_t Dot = std::min(Name.find('.'), Name.size());
  const auto Found = Expressions.find(Name.substr(0, Dot));
  if (Found == Expressions.end())
    throw Error(Name);
  return Found->second + Name.substr(Dot);
}

class PtxTranslator {
public:
  std::string translate(std::string Text) {
    Text =
        std::regex_replace(Text, std::regex(R"(//[^\n]*|/\*.*?\*/|\s)"), " ");
    std::string Code;
    for (const std::string &Statement : split(Text, ';')) {
      // Braces at the start of a statement open or close a scope.
      const std::size_t Start =
          std::min(Statement.find_first_not_of("{} "), Statement.size());
      Code += Statement.substr(0, Start);
      if (Start < Statement.size())
        Code += statement(trimmed(Statement.substr(Start)));
    }
    return Code;
  }

private:
  std::string statement(const std::string &Text) {
    if (Text.starts_with(".reg"))
      return declaration(trimmed(Text.substr(4)));
    const std::size_t Space = std::min(
        Text.find_first_of(Text[0] == '@' ? " " : " {[%"), Text.size());
    if (Text[0] == '@' && Space < Text.size())
      return fmt::format("if ({}) {{ {} }}", value(Text.substr(1, Space - 1)),
                         statement(trimmed(Text.substr(Space))));
    const std::string Name = Text.substr(0, Space);
    Modifiers = split(Name, '.');
    Operands = splitOperands(Text.substr(Space));
    if (has("L2::cache_hint") && !Operands.empty())
      Operands.pop_back();
    Types.clear();
    std::ranges::copy_if(Modifiers, std::back_inserter(Types), isType);
    // Volta's form of this shape has another layout.
    if (has("m8n8k4") && has("f16"))
      throw Error(Name);
    for (const PtxRule &Rule : ptxRules())
      if (const std::optional<std::string> Code = apply(Rule))
        return *Code;
    throw Error(Name);
  }

  std::string declaration(const std::string &Text) {
    const std::size_t Space = std::min(Text.find(' '), Text.size());
    std::string Code;
    for (const std::string &Name : splitOperands(Text.substr(Space))) {
      if (!matches(Name, R"(%*[a-zA-Z_]\w*)") ||
          !isType(Text.substr(1, Space - 1)))
        throw Error(".reg " + Text);
      Registers.insert(replaceAll(Name, "%", ""));
      Code += fmt::format("{} {}{{}}; ",
                          Text.starts_with(".pred") ? "bool" : "uint64_t",
                          value(Name));
    }
    return Code;
  }

  bool has(std::string_view Modifier) const {
    return std::ranges::count(Modifiers, Modifier) > 0;
  }

  std::string value(const std::string &Operand) const {
    if (Operand.starts_with('!'))
      return "!" + value(Operand.substr(1));
    if (matches(Operand, "%\\d+"))
      return ptxOperandName(std::stoul(Operand.substr(1)));
    if (matches(Operand, "0[fFdD][0-9a-fA-F]{8,16}"))
      return "0x" + Operand.substr(2) + "ULL";
    if (matches(Operand, R"([-+~(]*\d[-+*/~&|^<>().\dxXa-fA-FU]*)"))
      return "(" + Operand + ")";
    const std::string Name = replaceAll(Operand, "%", "");
    return Registers.contains(Name) ? "pragmatune_register_" + Name
                                    : specialRegister(Name);
  }

  std::string typed(const std::string &Operand, const std::string &Type) const {
    if (!Operand.starts_with('{'))
      return fmt::format(fmt::runtime(matches(Operand, R"(-?\d+\.\d*(e-?\d+)?)")
                                          ? "{}({})"
                                          : "get<{}>({})"),
                         Type, value(Operand));
    Words Parts = listed(Operand);
    for (std::string &Part : Parts)
      Part = value(Part);
    return fmt::format("join<{}>({})", Type, fmt::join(Parts, ", "));
  }

  std::string address(const std::string &Operand) const {
    if (!Operand.starts_with('[') || !Operand.ends_with(']'))
      throw Error(Operand);
    const std::string Sum = Operand.substr(1, Operand.size() - 2);
    const std::size_t Plus = Sum.find('+');
    return fmt::format("address({}, {})", value(Sum.substr(0, Plus)),
                       Plus == Sum.npos ? "0" : value(Sum.substr(Plus + 1)));
  }

  /// Returns the modifier that fits Pattern, and notes that it has been used.
  std::string take(const char *Pattern, std::set<std::string> &Used) const {
    for (const std::string &Modifier : Modifiers)
      if (matches(Modifier, Pattern))
        return *Used.insert(Modifier).first;
    return "";
  }

  std::string lastType() const {
    std::set<std::string> Unused;
    const std::string Lanes = take("v[248]", Unused),
                      Type = Types.empty() ? "b32" : Types.back();
    return Lanes.empty() ? Type
                         : fmt::format("Vector<{}, {}>", Type, Lanes.back());
  }

  /// Returns what `$Kind` stands for.
  std::string property(const std::string &Kind,
                       std::set<std::string> &Used) const {
    if (Kind[0] == '?')
      return has(*Used.insert(Kind.substr(1)).first) ? "true" : "false";
    if (Kind == "S")
      return std::regex_replace(take(R"(m\d+n\d+k\d+)", Used),
                                std::regex(R"(m(\d+)n(\d+)k)"), "$1, $2, ");
    if (Kind == "N")
      return replaceAll(take("x[124]", Used), "x", "");
    if (Kind == "R") {
      const std::string Mode = take("r[zmp]i?|rni", Used);
      return Mode.starts_with("rz")   ? "FE_TOWARDZERO"
             : Mode.starts_with("rm") ? "FE_DOWNWARD"
             : Mode.starts_with("rp") ? "FE_UPWARD"
                                      : "FE_TONEAREST";
    }
    if (Kind == "L")
      return fmt::format("{}", fmt::join(Types, ", "));
    return Kind == "D" && !Types.empty() ? Types[0] : lastType();
  }

  /// Returns what `$Kind` and the number of Operand stand for.
  std::string source(const std::string &Kind,
                     const std::string &Operand) const {
    if (Kind == "a")
      return address(Operand);
    if (Kind == "o")
      return value(Operand);
    if (Kind == "r") {
      Words Parts = listed(Operand);
      for (std::string &Part : Parts)
        Part = typed(Part, Types.at(0) == "f64" ? "f64" : "u32");
      return fmt::format("join<Vector<u64, {}>>({})", Parts.size(),
                         fmt::join(Parts, ", "));
    }
    return typed(Operand, Kind == "u"   ? "u32"
                          : Kind == "p" ? "bool"
                          : Kind == "w" ? "Wide<" + lastType() + ">"
                                        : lastType());
  }

  std::string assign(const std::string &Expression) const {
    const Words Targets = listed(Operands.at(0));
    if (Targets.size() == 1)
      return fmt::format(fmt::runtime(Operands[0][0] == '{'
                                          ? "put({}, part<1>({}, 0)); "
                                          : "put({}, ({})); "),
                         value(Targets[0]), Expression);
    std::string Code = "{ const auto pragmatune_result = " + Expression + "; ";
    for (std::size_t I = 0; I < Targets.size(); ++I)
      if (Targets[I] != "_")
        Code += fmt::format("put({}, part<{}>(pragmatune_result, {})); ",
                            value(Targets[I]), Targets.size(), I);
    return Code + "} ";
  }

  std::optional<std::string> apply(const PtxRule &Rule) const {
    const Words Required = split(Rule.Pattern, '.');
    if (Required[0] != Modifiers[0] ||
        !std::ranges::all_of(Required,
                             std::bind_front(&PtxTranslator::has, this)))
      return std::nullopt;
    static const std::regex Placeholder(R"(\$(?:([a-z]?)(\d)|([A-Z]|\?\w+)))");
    const bool Assigns = Rule.Code.starts_with('=');
    const std::string Text(Rule.Code.substr(Assigns));
    const std::vector<std::smatch> Uses(
        std::sregex_iterator(Text.begin(), Text.end(), Placeholder), {});
    std::set<std::string> Used(Required.begin(), Required.end());
    std::size_t Count = Assigns;
    for (const std::smatch &Use : Uses)
      if (Use[2].matched)
        Count = std::max(Count, std::stoul(Use[2]) + 1);
      else
        property(Use[3], Used);
    if (Count != Operands.size() ||
        !std::ranges::all_of(Modifiers, [&](const std::string &Modifier) {
          return Used.contains(Modifier) || isType(Modifier) ||
                 changesNothing(Modifier);
        }))
      return std::nullopt;

    std::string Code;
    for (const std::smatch &Use : Uses)
      Code += Use.prefix().str() +
              (Use[2].matched ? source(Use[1], Operands[std::stoul(Use[2])])
                              : property(Use[3], Used));
    Code += Uses.empty() ? Text : Uses.back().suffix().str();
    return Assigns ? assign(Code) : Code + "; ";
  }

  std::set<std::string> Registers;
  /// Those of the current instruction. The first modifier is its opcode.
  Words Modifiers, Types, Operands;
};

} // namespace

std::string ptxOperandName(std::size_t Index) {
  return fmt::format("pragmatune_operand{}", Index);
}

std::string translatePtx(std::string_view Text) {
  return PtxTranslator().translate(std::string(Text));
}

} // namespace pragmatune

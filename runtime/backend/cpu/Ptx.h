// Translates the text of an `asm` statement from PTX into C++, which calls
// prelude/Ptx.h.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_PTX_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_PTX_H

#include <span>
#include <string>
#include <string_view>

namespace pragmatune {

/// How one form of an instruction is translated. In Code, a leading `=` assigns
/// to the first operand, and these stand for parts of the instruction:
///
///   $1 operand 1 as the last type     $T the last type, or a vector of it
///   $u1 the same as 32 bits           $D the first type
///   $p1 the same as a predicate       $L all the types
///   $w1 the same as twice the type    $S the shape, as in `16, 8, 16`
///   $a1 the address in its brackets   $N the count of `.x4`
///   $r1 the registers in its braces   $R the rounding mode
///   $o1 the operand as it is          $?sat whether it has `.sat`
struct PtxRule {
  /// The opcode, and the modifiers that the instruction must have.
  std::string_view Pattern;
  std::string_view Code;
};

/// The first rule that fits an instruction and its operands counts.
std::span<const PtxRule> ptxRules();

/// Returns the name of the C++ variable that stands for `%Index`.
std::string ptxOperandName(std::size_t Index);

/// Returns statements on one line. Throws Error, with only the name of what it
/// cannot translate.
std::string translatePtx(std::string_view Text);

} // namespace pragmatune

#endif

#include "runtime/runner/ArgumentContents.h"

#include "runtime/plan/Formula.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/HostLibrary.h"
#include "runtime/support/Error.h"

namespace pragmatune {

Bytes ArgumentContents::compute(const ArgumentShape &A) const {
  const HostValue &Function = A.Spec->Computed;
  Source Code = Function.Code;
  Code.Text = instantiate(Code.Text, P.Parameters, Values);
  static std::map<std::string, SharedLibrary> Libraries;
  if (!Libraries.contains(Code.Text))
    Libraries.emplace(Code.Text,
                      loadHostCode(Code, "function for an argument"));

  std::vector<long long> Integers;
  std::vector<double> Reals;
  for (const ExprText &Text : Function.Operands) {
    const Value V = evaluate(Text, A.FillNames);
    Reals.push_back(toReal(V));
    Integers.push_back(std::holds_alternative<double>(V) ? 0 : toInteger(V));
  }
  Bytes Result(A.Type->Size);
  try {
    Libraries.at(Code.Text)
        .get<void(const long long *, const double *, void *)>(
            Function.Entry.c_str())(Integers.data(), Reals.data(),
                                    Result.data());
  } catch (const std::exception &Failure) {
    fail("the function for '{}' threw an exception: {}", A.Spec->Name,
         Failure.what());
  }
  return Result;
}

InnerValues ArgumentContents::innerValues(
    const LaunchShape &Shape, std::size_t Index,
    const std::function<std::uint64_t(std::size_t)> &AddressOf) const {
  const ArgumentShape &Whole = Shape.Arguments[Index];
  InnerValues Inner;
  if (!Whole.Spec->Computed.Entry.empty() && Whole.Spec->Parent.empty())
    Inner[0] = compute(Whole);
  for (std::size_t I = Index + 1; I < Shape.Arguments.size(); ++I) {
    const Argument &Part = *Shape.Arguments[I].Spec;
    if (Part.Parent.empty() || Part.Parent != Whole.Spec->Name || Part.IsNull)
      continue;
    Bytes Value;
    if (Part.How == Passing::Buffer) {
      const std::uint64_t Address = AddressOf(I);
      const std::span Raw = std::as_bytes(std::span(&Address, 1));
      Value.assign(Raw.begin(), Raw.end());
    } else {
      Value = compute(Shape.Arguments[I]);
    }
    if (Part.Offset + Value.size() > Whole.bytes())
      fail("'{}' is past the end of '{}'", Part.Name, Part.Parent);
    // A pointer at the very start of a computed value goes into that.
    Bytes &Place = Inner[Part.Offset];
    Place.resize(std::max(Place.size(), Value.size()));
    std::ranges::copy(Value, Place.begin());
  }
  return Inner;
}

Bytes withInnerValues(Bytes Contents, const InnerValues &Inner) {
  for (const auto &[Offset, Value] : Inner)
    std::ranges::copy(Value, Contents.data() + Offset);
  return Contents;
}

} // namespace pragmatune

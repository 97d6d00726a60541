#include "runtime/measure/Fill.h"

#include "runtime/measure/Npy.h"
#include "runtime/plan/FormulaBatch.h"
#include "runtime/support/Parallel.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace pragmatune {

namespace {

/// SplitMix64. Any position can be had directly, so a longer buffer starts like
/// a shorter one.
std::uint64_t randomBits(std::uint64_t Stream, std::uint64_t Position) {
  std::uint64_t Bits = Stream + (Position + 1) * 0x9e3779b97f4a7c15;
  Bits = (Bits ^ (Bits >> 30)) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ (Bits >> 27)) * 0x94d049bb133111eb;
  return Bits ^ (Bits >> 31);
}

std::uint64_t streamOf(std::string_view Name) {
  return std::stoull(digest(Name).substr(0, 16), nullptr, 16);
}

/// One lane of every element.
struct Column {
  Scalar Kind;
  std::byte *First;
  std::size_t Stride, Count;
  /// Its place among the lanes of an element, and their number.
  std::size_t Index, Lanes;

  std::byte *at(std::size_t Element) const { return First + Element * Stride; }
};

/// Calls Work with the ends of each piece of C, on several threads. The fault
/// that is passed on is the first, whichever thread meets it.
void inPieces(const Column &C,
              const std::function<void(std::size_t, std::size_t)> &Work) {
  constexpr std::size_t Piece = 1 << 18;
  if (C.Count <= Piece)
    return Work(0, C.Count);
  std::vector<std::exception_ptr> Faults((C.Count + Piece - 1) / Piece);
  inParallel(Faults.size(), [&](std::size_t I) {
    try {
      Work(I * Piece, std::min(C.Count, (I + 1) * Piece));
    } catch (const Error &) {
      Faults[I] = std::current_exception();
    }
  });
  for (const std::exception_ptr &Fault : Faults)
    if (Fault)
      std::rethrow_exception(Fault);
}

/// Uniform from Low up to, but without, High.
void fillRandom(const Column &C, std::uint64_t Stream, double Low,
                double High) {
  if (!(Low <= High))
    fail("random({}, {}) has its ends the wrong way round", Low, High);
  const auto Bits = [&](std::size_t I) {
    return randomBits(Stream, I * C.Lanes + C.Index);
  };
  // With a float's 24 bits, every real type but the halves gets the same
  // numbers.
  const auto Real = [&](std::size_t I) {
    return Low +
           (High - Low) * static_cast<std::int32_t>(Bits(I) >> 40) * 0x1p-24;
  };
  const float Top = Low < High ? std::nextafterf(High, Low) : High;
  inPieces(C, [&](std::size_t First, std::size_t End) {
    if (C.Kind == Scalar::Float) {
      for (std::size_t I = First; I < End; ++I) {
        const float Number = std::min<float>(Real(I), Top);
        std::memcpy(C.at(I), &Number, sizeof Number);
      }
    } else if (isReal(C.Kind)) {
      for (std::size_t I = First; I < End; ++I)
        storeReal(C.Kind, C.at(I), Real(I));
    } else {
      const std::uint64_t Start = toInteger(std::ceil(Low));
      const std::uint64_t Span =
          std::max<std::uint64_t>(toInteger(std::ceil(High)) - Start, 1);
      for (std::size_t I = First; I < End; ++I)
        storeInteger(C.Kind, C.at(I), Start + Bits(I) % Span);
    }
  });
}

void computeRange(const Column &C, const Formula &Compiled,
                  const ArgumentShape &Shape, std::int64_t First,
                  std::size_t End) {
  const bool IsValue = Shape.Spec->How == Passing::ByValue;
  for (Cell I{First}; std::cmp_less(I.Int, End); ++I.Int) {
    Fault Outcome = Fault::None;
    const Cell Result = Compiled.run(&I, Outcome);
    if (Outcome != Fault::None)
      fail("{}{}", describe(Outcome),
           IsValue ? "" : fmt::format(" at i = {}", I.Int));
    std::byte *To = C.at(I.Int);
    if (Compiled.isReal()) {
      storeReal(C.Kind, To, Result.Real);
      continue;
    }
    storeInteger(C.Kind, To, Result.Int);
    // A size that wraps would quietly tune another problem. -1 for all ones is
    // an idiom.
    if (IsValue && !isReal(C.Kind) && C.Kind != Scalar::Bool &&
        Result.Int != -1 && loadInteger(C.Kind, To) != Result.Int)
      fail("{} does not fit in its type, {}", Result.Int, Shape.Type->Name);
  }
}

/// Does what storeReal or storeInteger would for each, and has loops of its own
/// for the commonest types.
void storeBatch(const Column &C, std::size_t First,
                const FormulaBatch::Column &Values, bool AreReal) {
  const auto StoreAs = [&](auto Held, auto Member) {
    std::byte *To = C.at(First);
    for (const std::size_t Stride = C.Stride; const Cell &Each : Values) {
      Held = static_cast<decltype(Held)>(Each.*Member);
      std::memcpy(std::exchange(To, To + Stride), &Held, sizeof Held);
    }
  };
  if (C.Kind == Scalar::Float && AreReal)
    return StoreAs(float{}, &Cell::Real);
  if (C.Kind == Scalar::Float)
    return StoreAs(float{}, &Cell::Int);
  if (!AreReal && (C.Kind == Scalar::Int32 || C.Kind == Scalar::UInt32))
    return StoreAs(std::uint32_t{}, &Cell::Int);
  for (const Cell &Each : Values)
    if (AreReal)
      storeReal(C.Kind, C.at(First++), Each.Real);
    else
      storeInteger(C.Kind, C.at(First++), Each.Int);
}

void fillComputed(const Column &C, const Expr &Fill,
                  const ArgumentShape &Shape) {
  std::vector<Formula::Variable> Index;
  if (!Shape.FillNames.contains("i"))
    Index.push_back({"i", std::int64_t()});
  const Formula Compiled(Fill, Shape.FillNames, Index);
  constexpr std::size_t Length = FormulaBatch::Length;
  if (C.Count < Length)
    return computeRange(C, Compiled, Shape, 0, C.Count);
  inPieces(C, [&](std::size_t First, std::size_t End) {
    FormulaBatch Batch(Compiled);
    for (; First + Length <= End; First += Length)
      if (const FormulaBatch::Column *Values = Batch.run(First))
        storeBatch(C, First, *Values, Compiled.isReal());
      else
        computeRange(C, Compiled, Shape, First, First + Length);
    computeRange(C, Compiled, Shape, First, End);
  });
}

void fillColumn(const Column &C, const ArgumentShape &Shape) {
  const Argument &A = *Shape.Spec;
  const std::uint64_t Stream = streamOf(A.Name);
  if (A.Fill.empty() || A.Fill[C.Index % A.Fill.size()].empty()) {
    // Small integers fit every type, and their sums seldom overflow.
    fillRandom(C, Stream, isReal(C.Kind) ? -1 : 0,
               isReal(C.Kind)           ? 1
               : C.Kind == Scalar::Bool ? 2
                                        : 128);
    return;
  }
  const Expr Fill = Expr::parse(A.Fill[C.Index % A.Fill.size()]);
  if (Fill.op() == Op::Random)
    fillRandom(C, Stream, toReal(evaluate(Fill.operands()[0], Shape.FillNames)),
               toReal(evaluate(Fill.operands()[1], Shape.FillNames)));
  else
    fillComputed(C, Fill, Shape);
}

template <typename Function>
Bytes generate(const ElementType &Type, std::size_t Count, Function FillOne) {
  Bytes Data = reservedBytes(Count * Type.Size);
  Data.resize(Count * Type.Size);
  const std::vector<Lane> Lanes = lanesOf(Type);
  for (std::size_t I = 0; I < Lanes.size() && Count > 0; ++I)
    FillOne(Column{Lanes[I].Kind, &Data[Lanes[I].Offset], Type.Size, Count, I,
                   Lanes.size()});
  return Data;
}

} // namespace

bool startsPoisoned(const Argument &A) {
  return A.Use == Role::Out && A.Fill.empty() && A.File.empty();
}

Bytes poisoned(const ArgumentShape &Shape) {
  Bytes Data = generate(*Shape.Type, std::min<std::size_t>(Shape.Count, 1),
                        [](const Column &C) { storePoison(C.Kind, C.First); });
  std::size_t Done = Data.size();
  Data.resize(Shape.bytes());
  for (; Done < Data.size(); Done *= 2)
    std::memcpy(&Data[Done], Data.data(), std::min(Done, Data.size() - Done));
  return Data;
}

Bytes initialContents(const ArgumentShape &Shape) {
  const Argument &A = *Shape.Spec;
  if (A.How == Passing::Local || A.IsNull)
    return {};
  if (startsPoisoned(A))
    return poisoned(Shape);
  const ElementType &Type =
      A.How == Passing::ByValue ? *Shape.Type : *Shape.BaseType;
  try {
    Bytes Data = A.File.empty()
                     ? generate(Type, Shape.BaseCount,
                                [&](const Column &C) { fillColumn(C, Shape); })
                     : readNpy(A.File, Type, Shape.BaseCount);
    return &Type == Shape.Type
               ? std::move(Data)
               : convertElements(Data, Type, *Shape.Type, Shape.Count);
  } catch (const Error &Failure) {
    fail("the value of '{}': {}", A.Name, Failure.what());
  }
}

Bytes joinedContents(std::span<const ArgumentShape> Users) {
  if (Users.size() == 1)
    return initialContents(Users[0]);
  Bytes Data = poisoned(std::ranges::max(Users, {}, &ArgumentShape::bytes));
  for (auto A = Users.rbegin(); A != Users.rend(); ++A)
    if (!startsPoisoned(*A->Spec))
      std::ranges::copy(initialContents(*A), Data.begin());
  return Data;
}

Bytes guardContents(const ArgumentShape &Shape, std::size_t Size, bool Before) {
  Bytes Data =
      generate(*Shape.Type, Size / Shape.Type->Size + 1, [&](const Column &C) {
        fillRandom(C, streamOf(Shape.Spec->Name + (Before ? "<" : ">")), 16,
                   128);
      });
  if (Before)
    Data.erase(Data.begin(), Data.end() - Size);
  Data.resize(Size);
  return Data;
}

} // namespace pragmatune

// Times the making of inputs, beside a plain loop over Formula::run.

#include "runtime/measure/Fill.h"
#include "runtime/plan/Formula.h"
#include "runtime/support/Stopwatch.h"

#include <fmt/format.h>

using namespace pragmatune;

int main() {
  constexpr std::size_t Count = 1 << 25;
  const ElementType Float{"float", 4, {{.Kind = Scalar::Float}}};
  fmt::print(
      "ns an element: the fill, and one element at a time on one core\n");
  for (const char *Text : {"i % 7 - 3", "i * i % 1009 % 15 - 7",
                           "i * i % 1000003 * 7919 % 1000003 / 1000003.0"}) {
    const Argument X{.Name = "x", .How = Passing::Buffer, .Fill = {Text}};
    Stopwatch Clock;
    Bytes Data = initialContents({&X, &Float, Count, &Float, Count});
    const double Ours = Clock.lap();

    const Formula Compiled(Expr::parse(Text), {}, {{"i", std::int64_t()}});
    Fault Outcome = Fault::None;
    for (Cell I{0}; I.Int < std::int64_t{Count}; ++I.Int) {
      const Cell Result = Compiled.run(&I, Outcome);
      storeReal(Scalar::Float, &Data[4 * I.Int],
                Compiled.isReal() ? Result.Real : Result.Int);
    }
    fmt::print("  {:5.1f} {:5.1f}  {}\n", Ours * 1e9 / Count,
               Clock.lap() * 1e9 / Count, Text);
  }
}

// The check `cluster-opt-in`.

#include "pragmas/lint/Reviewers.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/Geometry.h"

namespace pragmatune {

void assumeClusterOptIn(const ReviewedKernel &Kernel, Review &Into) {
  const ExprText &Blocks = Kernel.launch().ClusterBlocks;
  if (Blocks.empty() ||
      Kernel.parse()
          .branches()
          .firstUse("cudaFuncAttributeNonPortableClusterSizeAllowed")
          .isValid())
    return;
  const Expr Needed = Expr::parse(Blocks),
             Limit = integer(MostPortableClusterBlocks);
  for (const HostLaunch &Host : Kernel.HostLaunches)
    Into.Assumptions.push_back(
        {Kernel.Use.Name,
         Expr::apply(Op::GreaterEqual, {Limit, Needed}).str(),
         {"cluster-opt-in", Kernel.rangeOf(Host.Kernel),
          "this launch has clusters of {} blocks, and the host never asks for "
          "more than {}"},
         {Needed.str(), Limit.str()}});
}

} // namespace pragmatune

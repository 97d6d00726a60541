// This program has NoMpi.cpp, whatever the runtime has.

#include "runtime/cluster/MpiRelay.h"
#include "test/unit/Errors.h"

namespace pragmatune {

TEST(MpiRelay, IsRefusedInABuildWithoutMpi) {
  EXPECT_THAT([] { const MpiRelay Post; }, failsWith("built without MPI"));
}

} // namespace pragmatune

// This program has NoMpi.cpp, whatever the runtime has.

#include "runtime/cluster/Courier.h"
#include "test/unit/Errors.h"

namespace pragmatune {

TEST(Courier, IsRefusedInABuildWithoutMpi) {
  EXPECT_THAT([] { const Courier Post; }, failsWith("built without MPI"));
}

} // namespace pragmatune

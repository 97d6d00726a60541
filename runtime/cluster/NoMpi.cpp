// Takes the place of Mpi.cpp in a build that has no MPI.

#include "runtime/cluster/Mpi.h"
#include "runtime/support/Error.h"

namespace pragmatune {

std::unique_ptr<Mpi> loadMpi() {
  fail("this program was built without MPI, so it cannot take --mpi; install "
       "MPI's headers, and build it again");
}

} // namespace pragmatune

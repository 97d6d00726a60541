#include "runtime/cluster/Mpi.h"

#include "runtime/support/Error.h"
#include "runtime/support/SharedLibrary.h"

#include <list>
#include <set>

#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BOUND(Name)                                                            \
  decltype(&MPI_##Name) Name = Library.get<decltype(MPI_##Name)>("MPI_" #Name)
// NOLINTEND(bugprone-macro-parentheses)

namespace pragmatune {

namespace {

class LoadedMpi : public Mpi {
public:
  Place start() override {
    Place Own;
    Init(nullptr, nullptr);
    Comm_rank(World, &Own.Rank);
    Comm_size(World, &Own.Size);
    return Own;
  }

  void send(const std::vector<int> &To, std::string Bytes) override {
    const auto Shared = std::make_shared<std::string>(std::move(Bytes));
    for (const int Peer : To)
      Isend(Shared->data(), Shared->size(), Byte, Peer, 0, World,
            &Sends.emplace_back(Transfer{Peer, Shared}).Request);
  }

  std::optional<std::pair<int, std::string>> receive() override {
    Sends.remove_if([&](Transfer &T) { return isDone(T); });
    int Found = 0, Count = 0;
    MPI_Status Status;
    Iprobe(MPI_ANY_SOURCE, 0, World, &Found, &Status);
    if (Found) {
      // Its sender may stop in the middle.
      Get_count(&Status, Byte, &Count);
      Transfer &T = Receives.emplace_back(Transfer{
          Status.MPI_SOURCE, std::make_shared<std::string>(Count, '\0')});
      Irecv(T.Bytes->data(), Count, Byte, T.Peer, 0, World, &T.Request);
    }
    std::set<int> Earlier;
    for (auto T = Receives.begin(); T != Receives.end(); ++T)
      if (Earlier.insert(T->Peer).second && isDone(*T)) {
        std::pair Message(T->Peer, std::move(*T->Bytes));
        Receives.erase(T);
        return Message;
      }
    return std::nullopt;
  }

  bool isBusy() const override { return !Sends.empty() || !Receives.empty(); }

  void finalize() override { Finalize(); }

  void abort(int Status) override { Abort(World, Status); }

private:
#ifdef OPEN_MPI
  // Its handles are the addresses of the library's variables.
  SharedLibrary Library{{ "libmpi.so.40", PRAGMATUNE_MPI_LIBRARY }};
  MPI_Comm World = static_cast<MPI_Comm>(Library.find("ompi_mpi_comm_world"));
  MPI_Datatype Byte = static_cast<MPI_Datatype>(Library.find("ompi_mpi_byte"));
#else
  SharedLibrary Library{
      {PRAGMATUNE_MPI_LIBRARY, "libmpi.so.12", "libmpich.so.12"}};
  MPI_Comm World = MPI_COMM_WORLD;
  MPI_Datatype Byte = MPI_BYTE;
#endif
  // NOLINTBEGIN(readability-identifier-naming)
  BOUND(Init);
  BOUND(Comm_rank);
  BOUND(Comm_size);
  BOUND(Isend);
  BOUND(Irecv);
  BOUND(Iprobe);
  BOUND(Get_count);
  BOUND(Test);
  BOUND(Finalize);
  BOUND(Abort);
  // NOLINTEND(readability-identifier-naming)

  struct Transfer {
    int Peer;
    std::shared_ptr<std::string> Bytes;
    MPI_Request Request{};
  };
  bool isDone(Transfer &T) const {
    int Done = 0;
    Test(&T.Request, &Done, MPI_STATUS_IGNORE);
    return Done;
  }
  std::list<Transfer> Sends, Receives;
};

} // namespace

std::unique_ptr<Mpi> loadMpi() {
  try {
    return std::make_unique<LoadedMpi>();
  } catch (const Error &Failure) {
    fail("--mpi needs the MPI library that this program was built with: {}",
         Failure.what());
  }
}

} // namespace pragmatune

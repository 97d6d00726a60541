// Prints the GB/s of a plain, vectorised loop on every core.
//
// usage: host-loops-bench copy|axpy|dot|reduction|gemv ROWS COLUMNS

#include <algorithm>
#include <barrier>
#include <chrono>
#include <iostream>
#include <numeric>
#include <sched.h>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t Rounds = 101;

struct Job {
  std::string Name;
  /// Only gemv has more than one row.
  std::size_t Rows, Columns;
  std::vector<float> X = std::vector<float>(Rows * Columns, 1),
                     Y = std::vector<float>(Columns, 2);

  double bytes() const {
    const int Passes = Name == "axpy"                    ? 3
                       : Name == "copy" || Name == "dot" ? 2
                                                         : 1;
    return double(Passes * X.size() * sizeof(float));
  }

  float run(std::size_t Part, std::size_t Parts) {
    const std::size_t Count = Name == "gemv" ? Rows : Columns;
    const std::size_t First = Count * Part / Parts,
                      End = Count * (Part + 1) / Parts;
    const float *__restrict From = X.data();
    float *__restrict To = Y.data();
    float Sum = 0;
    if (Name == "copy")
      for (std::size_t I = First; I < End; ++I)
        To[I] = From[I];
    else if (Name == "axpy")
      for (std::size_t I = First; I < End; ++I)
        To[I] += 1.5f * From[I];
    else if (Name == "dot")
      Sum = std::inner_product(From + First, From + End, To + First, 0.0f);
    else if (Name == "reduction")
      Sum = std::accumulate(From + First, From + End, 0.0f);
    else
      for (std::size_t Row = First; Row < End; ++Row)
        Sum += std::inner_product(To, To + Columns, From + Row * Columns, 0.0f);
    return Sum;
  }
};

std::vector<int> allowedCores() {
  cpu_set_t Set;
  sched_getaffinity(0, sizeof Set, &Set);
  std::vector<int> Cores;
  for (int Core = 0; Core < CPU_SETSIZE; ++Core)
    if (CPU_ISSET(Core, &Set))
      Cores.push_back(Core);
  return Cores;
}

} // namespace

int main(int Argc, char **Argv) {
  if (Argc != 4)
    return 2;
  Job Work{Argv[1], std::stoul(Argv[2]), std::stoul(Argv[3])};
  const std::vector<int> Cores = allowedCores();
  std::vector<double> Marks;
  std::barrier Meet(std::ssize(Cores), [&]() noexcept {
    const auto Now = std::chrono::steady_clock::now().time_since_epoch();
    Marks.push_back(std::chrono::duration<double>(Now).count());
  });
  std::vector<std::jthread> Threads(Cores.size());
  for (std::size_t Part = 0; Part < Cores.size(); ++Part)
    Threads[Part] = std::jthread([&, Part] {
      cpu_set_t Own{};
      CPU_SET(Cores[Part], &Own);
      sched_setaffinity(0, sizeof Own, &Own);
      for (std::size_t Round = 0; Round <= Rounds; ++Round) {
        [[maybe_unused]] const volatile float Kept =
            Work.run(Part, Cores.size());
        Meet.arrive_and_wait();
      }
    });
  Threads.clear();

  std::adjacent_difference(Marks.begin(), Marks.end(), Marks.begin());
  std::sort(Marks.begin() + 1, Marks.end());
  std::cout << Work.bytes() / Marks[1 + Rounds / 2] / 1e9 << "\n";
}

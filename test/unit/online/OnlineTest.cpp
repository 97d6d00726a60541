// On PoCL, with the kernels of test/online/kernels.cl.

#include "plans.h"
#include "runtime/store/TunedFile.h"
#include "runtime/support/Files.h"
#include "test/online/Application.h"
#include "test/unit/Errors.h"

#include <numeric>
#include <thread>

namespace pragmatune {
namespace {

constexpr int N = 4096;
constexpr const char *Default = "SLOW=1 SKIP=0", *Best = "SLOW=0 SKIP=0";

std::vector<int> counting(int First, int Step = 1) {
  std::vector<int> Items(N);
  for (int I = 0; I < N; ++I)
    Items[I] = First + I * Step;
  return Items;
}

class Online : public testing::Test {
protected:
  OnlineOptions options(std::uint64_t Calls = 0) const {
    return {1, Calls, Folder.path() / "the store"};
  }

  std::vector<TunedResult> results() const {
    return readTunedFile(Folder.path() / "the store/kernels.cl.tuned.toml");
  }

  /// Adds in place until tuning ends, so a call that ran twice or not at all
  /// shows.
  static void addUntilSettled(OnlineKernel &Add, const Application &App,
                              cl_mem X, cl_mem Y, int Size = N) {
    std::vector<int> Expected = App.read<int>(Y, N);
    const std::vector<int> Terms = App.read<int>(X, N);
    for (int Call = 0; Call < 3 || !Add.settled(); ++Call) {
      Add(App.Queue, Size, Call % 5, X, Y);
      for (int I = 0; I < Size; ++I)
        Expected[I] += Terms[I] + Call % 5;
      ASSERT_EQ(App.read<int>(Y, N), Expected) << "call " << Call;
    }
  }

  TemporaryDirectory Folder;
  Application App;
  cl_mem X = App.buffer(counting(0)), Y = App.buffer(counting(5));
};

TEST_F(Online, TunesEachSizeAndRemembersIt) {
  {
    OnlineKernel Add(plan_add(), options());
    addUntilSettled(Add, App, X, Y);
    EXPECT_EQ(Add.configuration(), Best);
    Add(App.Queue, 2000, 0, X, Y);
    EXPECT_FALSE(Add.settled());
    addUntilSettled(Add, App, X, Y, 2000);
  }
  ASSERT_EQ(results().size(), 2U);
  OnlineKernel Again(plan_add(), options());
  Again(App.Queue, 2000, 0, X, Y);
  EXPECT_EQ(Again.configuration(), Best);

  // Results that were built in serve too, with nothing to tune.
  OnlinePlan Shipped = plan_add();
  Shipped.Tuned = readFile(Folder.path() / "the store/kernels.cl.tuned.toml");
  OnlineKernel Elsewhere(Shipped, {0, 0, Folder.path() / "none"});
  Elsewhere(App.Queue, N, 0, X, Y);
  EXPECT_EQ(Elsewhere.configuration(), Best);
  EXPECT_FALSE(exists(Folder.path() / "none"));
}

TEST_F(Online, ACandidateIsCheckedOnTheDataThatItWouldGet) {
  OnlinePlan Plan = plan_add();
  Plan.Kernels.Restrictions.push_back({"SLOW || SKIP"});
  // Only the first calls, from which the worker gets its data, lack a 7.
  OnlineKernel Add(Plan, options());
  cl_mem Harmless = App.buffer(counting(8));
  while (results().empty()) {
    Add(App.Queue, N, 0, Harmless, Y);
    Application::check(clFinish(App.Queue));
  }
  addUntilSettled(Add, App, X, Y);
  EXPECT_EQ(Add.configuration(), Default);
}

TEST_F(Online, AWinnerOnSeparateBuffersIsNotTrustedOnOne) {
  for (int Run = 0; Run < 2; ++Run) {
    OnlineKernel Twice(plan_twice(), options());
    for (cl_mem From : {X, Y}) {
      do {
        std::vector<int> Expected = App.read<int>(From, N);
        for (int &Each : Expected)
          ++Each;
        Twice(App.Queue, N, From, Y);
        ASSERT_EQ(App.read<int>(Y, N), Expected);
      } while (!Twice.settled());
      EXPECT_EQ(Twice.configuration(), From == X ? "HASTY=1" : "HASTY=0");
    }
  }
}

TEST_F(Online, ThreadsAndContextsShareAKernel) {
  Application Other;
  const std::array Places{std::tuple(&App, X, Y),
                          std::tuple(&App, X, App.buffer(counting(1))),
                          std::tuple(&Other, Other.buffer(counting(0, 7)),
                                     Other.buffer(counting(3)))};
  OnlineKernel Add(plan_add(), options());
  {
    std::vector<std::jthread> Threads;
    Threads.reserve(Places.size());
    for (const auto &[Where, Terms, Sums] : Places)
      Threads.emplace_back(addUntilSettled, std::ref(Add), std::cref(*Where),
                           Terms, Sums, N);
  }
  EXPECT_EQ(Add.configuration(), Best);
}

TEST_F(Online, AShortRunIsNotTuned) {
  OnlineKernel Add(plan_add(), options(10));
  addUntilSettled(Add, App, X, Y);
  EXPECT_EQ(Add.configuration(), Default);
  EXPECT_TRUE(results().empty());
}

TEST_F(Online, AStoreThatCannotBeWrittenIsToldOnce) {
  replaceFile(options().Store, "a file");
  testing::internal::CaptureStderr();
  for (int Time = 0; Time < 2; ++Time) {
    OnlineKernel Add(plan_add(), options());
    addUntilSettled(Add, App, X, Y);
    EXPECT_EQ(Add.configuration(), Default);
  }
  const std::string Told = testing::internal::GetCapturedStderr();
  EXPECT_THAT(Told, testing::HasSubstr("'add' runs without tuning"));
  EXPECT_EQ(std::ranges::count(Told, '\n'), 1) << Told;
}

TEST_F(Online, ASizeComesFirstAndWhatFollowsATunableIsLeftOut) {
  struct Spot {
    cl_char Tag;
    cl_float2 At;
  };
  std::vector<Spot> Spots(2 * N);
  std::vector<float> Expected(N);
  for (int I = 0; I < N; ++I)
    Expected[I] = Spots[2 * I].At.s[0] = I + 0.5F;
  cl_mem From = App.buffer(Spots);
  OnlineKernel Place(plan_place(), options());
  while (!Place.settled()) {
    Place(App.Queue, N, 2, From, Y);
    ASSERT_EQ(App.read<float>(Y, N), Expected);
  }
  ASSERT_EQ(results().size(), 1U);
  EXPECT_EQ(results()[0].verified().size(), 2U);
  EXPECT_THAT(
      [&] { Place(App.Queue, N, 1, From, Y); },
      failsWith("'stride' gets 1, and the launch was worked out for 2"));
}

TEST_F(Online, ACallThatDoesNotFitIsRefused) {
  OnlineKernel Add(plan_add(), options());
  EXPECT_THAT([&] { Add(App.Queue, N, X, Y); },
              failsWith("takes (n, step, x, y) after the queue, and gets 3"));
  EXPECT_THAT([&] { Add(App.Queue, N, 1.5, X, Y); },
              failsWith("'step' has the type short"));
  EXPECT_THAT([&] { Add(App.Queue, N, 70000, X, Y); },
              failsWith("cannot hold 70000"));
  EXPECT_THAT([&] { Add(App.Queue, N, 1, 2, Y); },
              failsWith("'x' needs a buffer"));
  EXPECT_THAT([&] { Add(static_cast<CUstream_st *>(nullptr), N, 1, X, Y); },
              failsWith("needs an OpenCL queue"));
  EXPECT_THAT([&] { OnlineKernel(plan_add(), {.Share = 10}); },
              failsWith("from 0 to 1"));
  Add(App.Queue, 0, 1, X, Y);
  EXPECT_EQ(App.read<int>(Y, N), counting(5));
}

} // namespace
} // namespace pragmatune

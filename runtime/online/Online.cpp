#include <pragmatune/Online.h>

#include "runtime/exec/WorkerProcess.h"
#include "runtime/online/Tuner.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"

#include <atomic>
#include <ios>
#include <list>

namespace pragmatune {

/// A worker is the application started again. It must leave before any of the
/// application's own code runs, and glibc gives a constructor the arguments.
[[gnu::constructor(101)]] static void enterWorker(int Argc, char **Argv) {
  static const std::ios_base::Init Streams;
  serveIfWorker(Argc, Argv);
}

struct OnlineKernel::State {
  struct Place {
    std::array<const void *, 2> Key;
    std::unique_ptr<Tuner> Inside;
  };

  OnlinePlan Source;
  OnlineOptions Options;
  std::shared_ptr<const Plan> Kernel =
      std::make_shared<Plan>(planOfLaunch(Source.Kernels, Source.Launch));
  std::mutex Lock;
  std::list<Place> Places;
  std::atomic<Place *> Latest = nullptr;
};

OnlineKernel::OnlineKernel(OnlinePlan Kernel, OnlineOptions Options) {
  if (!(Options.Share >= 0 && Options.Share <= 1))
    fail("the share of time for tuning is {}, and has to be from 0 to 1",
         Options.Share);
  // The application may change its working directory.
  Options.Store =
      std::filesystem::absolute(Options.Store.empty() ? "." : Options.Store);
  Inside = std::make_unique<State>(std::move(Kernel), std::move(Options));
}

OnlineKernel::OnlineKernel(OnlineKernel &&) noexcept = default;
OnlineKernel &OnlineKernel::operator=(OnlineKernel &&) noexcept = default;
OnlineKernel::~OnlineKernel() = default;

void OnlineKernel::launch(Queue On, const Passed *Arguments,
                          std::size_t Count) {
  State &S = *Inside;
  if ((On.Of == Queue::OpenCL) !=
      (S.Kernel->Launches[0].Dialect == Language::OpenCL))
    fail("the call of '{}' needs {}", S.Kernel->Name,
         On.Of == Queue::OpenCL ? "a CUDA or HIP stream" : "an OpenCL queue");
  const QueueKind &Kind = On.Of == Queue::OpenCL ? OpenCLQueues
                          : On.Of == Queue::Cuda ? CudaStreams
                                                 : HipStreams;
  const std::array<const void *, 2> Key = Kind.Locate(On.Raw);
  State::Place *Here = S.Latest;
  if (!Here || Here->Key != Key) {
    const std::scoped_lock Held(S.Lock);
    const auto Found = std::ranges::find(S.Places, Key, &State::Place::Key);
    S.Latest = Here =
        Found != S.Places.end()
            ? &*Found
            : &S.Places.emplace_back(
                  Key, std::make_unique<Tuner>(S.Source, S.Kernel, S.Options,
                                               Kind.Attach(On.Raw)));
  }
  Here->Inside->launch(On.Raw, {Arguments, Count});
}

bool OnlineKernel::settled() const {
  const State::Place *Here = Inside->Latest;
  return Here && Here->Inside->settled();
}

std::string OnlineKernel::configuration() const {
  const State::Place *Here = Inside->Latest;
  return Here ? Here->Inside->configuration()
              : describe(Inside->Kernel->Parameters,
                         defaultConfig(*Inside->Kernel));
}

} // namespace pragmatune

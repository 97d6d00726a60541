// A plan with one size on an executor whose measurements a test makes up.

#ifndef PRAGMATUNE_TEST_UNIT_TUNE_MADEUPPROBLEM_H
#define PRAGMATUNE_TEST_UNIT_TUNE_MADEUPPROBLEM_H

#include "runtime/space/PlanSpace.h"
#include "runtime/support/Files.h"
#include "runtime/tune/Ranking.h"

#include <gtest/gtest.h>

#include <deque>

namespace pragmatune {

class MadeUpProblem : public testing::Test, public Executor {
protected:
  static Config config(std::int64_t Items, std::int64_t Block = 64) {
    return {{"BLOCK", Block}, {"ITEMS", Items}};
  }
  static Measurement taking(double Ms) {
    return {.TimeMs = {Ms, Ms, Ms}, .Samples = 5};
  }
  static Measurement wrong() { return {Status::Wrong, "y[0] differs"}; }

  /// Starts a new command on the same store.
  ProblemSearch &search() {
    Search.reset();
    Runs = 0;
    Job = {.Kernels = std::make_shared<Plan>(Kernels),
           .Target = {.Id = "cuda:0", .Name = "card", .WarpSize = 32},
           .Pinned = Pinned,
           .Problems = problemsOf(Kernels, nullptr)};
    Job.Domains = {spaceOf(Kernels, Job.Problems, nullptr, Pinned)};
    Search.emplace(Job, 0, Options, Results, *this);
    Search->run(std::nullopt, {}, "");
    return *Search;
  }

  TuneResult tune(const std::optional<TunedResult> &Committed = std::nullopt) {
    ProblemSearch &Done = search();
    return rankResults(Done,
                       FinalRound(Done, Results, *this).run({}, Committed));
  }

  Plan Kernels{
      .Name = "k",
      .Fingerprint = "f",
      .Parameters = {{"ITEMS", "", {1, 2, 4, 8}, 1}, {"BLOCK", "", {64}, 64}},
      .Sizes = {"n"},
      .Problems = {{"65536"}},
      .Launches = {{.Kernel = "k", .Block = {"BLOCK"}, .Threads = {"n"}}}};
  ValueLists Pinned;
  TuneOptions Options{.Strategy = "exhaustive"};
  /// By default, more items are faster.
  std::function<Measurement(std::int64_t Items, std::int64_t Block,
                            std::int64_t N)>
      Measure = [](auto Items, auto, auto) { return taking(8.0 / Items); };
  std::size_t Runs = 0;

private:
  Measurement select(const ProblemSetup &Setup) override {
    Size = toInteger(Setup.Work.Size.at("n"));
    return {};
  }
  void setTimes(const KnownTimes &) override {}
  std::size_t capacity() const override { return 2; }
  void submit(const Config &Values) override { Queue.push_back(Values); }
  std::optional<Completion> poll() override {
    const Config Values = Queue.front();
    Queue.pop_front();
    return runAlone(Values, Request::Timer::Estimate);
  }
  void cancel() override { Queue.clear(); }
  Completion runAlone(const Config &Values, Request::Timer) override {
    ++Runs;
    return {Values, Measure(toInteger(Values.at("ITEMS")),
                            toInteger(Values.at("BLOCK")), Size)};
  }

  TemporaryDirectory Folder;
  Store Results{Folder.path() / "results.db", Store::Access::Create};
  Task Job;
  std::optional<ProblemSearch> Search;
  std::deque<Config> Queue;
  std::int64_t Size = 0;
};

} // namespace pragmatune

#endif

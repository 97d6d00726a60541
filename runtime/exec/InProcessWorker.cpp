#include "runtime/exec/Worker.h"
#include "runtime/runner/VariantRunner.h"

namespace pragmatune {
namespace {

class InProcessWorker final : public Worker {
public:
  void send(const Request &Job) override { Latest = Runner.handle(Job); }
  std::optional<Reply> receive() override { return Latest; }

private:
  VariantRunner Runner{-1};
  Reply Latest;
};

} // namespace

std::unique_ptr<Worker> makeInProcessWorker() {
  return std::make_unique<InProcessWorker>();
}

} // namespace pragmatune

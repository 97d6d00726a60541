#ifndef PRAGMATUNE_RUNTIME_RUNNER_DRIVERRUN_H
#define PRAGMATUNE_RUNTIME_RUNNER_DRIVERRUN_H

#include "runtime/runner/LaunchTrace.h"
#include "runtime/runner/Protocol.h"

#include <pragmatune/Driver.h>

namespace pragmatune {

/// One call of a driver function. It checks what the function asks for against
/// the kernels' signatures, and leaves launching and comparing to its hooks.
class DriverRun final : private Driver {
public:
  struct Output {
    /// The launch that last could write it.
    std::size_t Launch;
    const GuardedBuffer &Data;
    /// Empty where the default configuration gives the answer.
    std::function<std::span<const std::byte>()> Answer;
  };
  struct Hooks {
    std::function<void(const Step &)> Launch;
    std::function<void(const Output &)> Compare;
  };

  /// Shapes has one for each of the plan's launches. Those that share First's
  /// driver may be run.
  DriverRun(const Assignment &Work, std::size_t First, Bindings Names,
            std::vector<LaunchShape> Shapes, Device &Target,
            DriverBuffers &Held, Hooks Do);

  /// Throws VariantFailure for whatever goes wrong inside Function.
  LaunchTrace call(void (*Function)(Driver &));
  /// What the launches did to memory that they must not write, or else "".
  std::string findDamage();

private:
  /// A buffer goes to the device once a kernel's parameter gives it a type.
  struct Made {
    Objects Kind;
    /// Absent for poison.
    std::optional<Bytes> Contents;
    bool OnDevice = false;
    std::optional<std::size_t> Writer;
    std::optional<ImageFormat> Image;
  };

  std::int64_t integerValue(std::string_view Name) override;
  double realValue(std::string_view Name) override;
  std::size_t addBuffer(const Objects &Contents) override;
  std::size_t addImage(const Objects &Contents,
                       const std::vector<std::size_t> &Size,
                       const Sampling &Reads) override;
  std::string path(std::string_view Name) override;
  void runKernel(std::string_view Name,
                 const std::vector<Passed> &Arguments) override;
  void readBuffer(std::size_t Id, void *To) override;
  void compareBuffer(std::size_t Id,
                     const std::function<Objects()> &Answer) override;

  const Value &named(std::string_view Name) const;
  std::size_t findLaunch(std::string_view Name) const;
  Step makeStep(std::size_t Index, const std::vector<Passed> &Arguments);
  static Bytes convert(const Objects &Given, const ArgumentShape &Wanted);
  GuardedBuffer &bind(std::size_t Id, const ArgumentShape &Wanted);
  GuardedBuffer &bindImage(std::size_t Id, const ArgumentShape &Wanted);
  void upload(std::size_t Id, ArgumentShape Shape);
  Made &made(std::size_t Id);
  /// Keeps a failure of Action, which the function might catch.
  void remembering(const std::function<void()> &Action);

  const Assignment &Work;
  std::size_t First;
  Bindings Names;
  std::vector<LaunchShape> Shapes;
  Device &Target;
  DriverBuffers &Held;
  Hooks Do;
  std::vector<Made> Buffers;
  LaunchTrace Steps;
  Bytes Staging;
  std::exception_ptr Failure;
};

} // namespace pragmatune

#endif

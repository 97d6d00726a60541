#include "runtime/runner/DriverRun.h"

#include "runtime/backend/Architectures.h"
#include "runtime/measure/Fill.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>

namespace pragmatune {

namespace {

/// A driver that makes more launches than this is taken to be in an endless
/// loop.
constexpr std::size_t MostLaunches = 100'000;

std::string_view withoutTemplateArguments(std::string_view Kernel) {
  return Kernel.substr(0, Kernel.find('<'));
}

bool isGivenByDriver(const Argument &A) {
  return A.How != Passing::Local && A.How != Passing::Symbol &&
         A.Parent.empty();
}

} // namespace

DriverRun::DriverRun(DeviceSession &Session, Bindings Names,
                     std::vector<Callable> Kernels, DriverBuffers &Kept,
                     Hooks Callbacks)
    : Session(Session), Names(std::move(Names)), Kernels(std::move(Kernels)),
      Kept(Kept), Callbacks(std::move(Callbacks)) {}

HostObjects DriverRun::describe(const Objects &Given) {
  using Class = HostObjects::Class;
  return {static_cast<const std::byte *>(Given.First), Given.Count, Given.Size,
          Given.Of == Objects::Signed  ? Class::Signed
          : Given.Of == Objects::Real  ? Class::Real
          : Given.Of == Objects::Other ? Class::Other
                                       : Class::Unsigned};
}

LaunchTrace DriverRun::call(void (*Function)(Driver &)) {
  Kept.restore();
  try {
    try {
      Function(*this);
    } catch (...) {
      Failure = Failure ? Failure : std::current_exception();
    }
    if (Failure)
      std::rethrow_exception(Failure);
    if (Trace.empty())
      fail("the driver launches no kernel");
  } catch (const VariantFailure &) {
    throw;
  } catch (const Error &Problem) {
    throw VariantFailure(Status::LaunchFailed, Problem.what());
  } catch (const std::exception &Problem) {
    throw VariantFailure(
        Status::LaunchFailed,
        fmt::format("the driver threw an exception: {}", Problem.what()));
  } catch (...) {
    throw VariantFailure(Status::LaunchFailed, "the driver threw an exception");
  }
  return std::move(Trace);
}

void DriverRun::recordingFailure(const std::function<void()> &Action) {
  try {
    if (Failure)
      std::rethrow_exception(Failure);
    Action();
  } catch (...) {
    Failure = std::current_exception();
    throw;
  }
}

std::string DriverRun::findDamage() {
  std::vector<GuardedBuffer *> Used;
  for (std::size_t Id = 0; Id < Buffers.size(); ++Id)
    if (Buffers[Id].OnDevice)
      Used.push_back(&*Kept.Buffers[Id]);
  return GuardedBuffer::findDamage(Used);
}

const Value &DriverRun::named(std::string_view Name) const {
  if (const auto Found = Names.find(Name); Found != Names.end())
    return Found->second;
  std::vector<std::string> Known;
  for (const auto &Entry : Names)
    Known.push_back(Entry.first);
  fail("the driver asks for '{}', which is no tunable or size of '{}'{}", Name,
       Work.Kernels.Name, didYouMean(Name, Known));
}

std::int64_t DriverRun::integerValue(std::string_view Name) {
  if (std::holds_alternative<double>(named(Name)))
    fail("'{0}' is no integer; ask for value<double>(\"{0}\")", Name);
  return toInteger(named(Name));
}

double DriverRun::realValue(std::string_view Name) {
  return toReal(named(Name));
}

std::size_t DriverRun::addBuffer(const Objects &Contents) {
  if (Contents.Count > std::size_t(PTRDIFF_MAX) / Contents.Size)
    fail("the driver asks for a buffer of {} elements",
         std::int64_t(Contents.Count));
  HostBuffer &New = Buffers.emplace_back(HostBuffer{describe(Contents)});
  if (const auto *Start = static_cast<const std::byte *>(Contents.First))
    New.Contents.emplace(Start, Start + Contents.Count * Contents.Size);
  Kept.Buffers.resize(std::max(Kept.Buffers.size(), Buffers.size()));
  return Buffers.size() - 1;
}

std::size_t DriverRun::addImage(const Objects &Contents,
                                const std::vector<std::size_t> &Size,
                                const Sampling &Reads) {
  const ImageFormat Format = imageFormatOf(describe(Contents), Size, Reads);
  const std::size_t Id = addBuffer(Contents);
  Buffers[Id].Image = Format;
  return Id;
}

std::string DriverRun::path(std::string_view Name) {
  const std::vector<InputFile> &Files = Kernels[0].Spec.DriverFiles;
  const auto Found = std::ranges::find(Files, Name, &InputFile::Name);
  if (Found == Files.end())
    fail("the driver asks for the file '{0}'; write path(\"{0}\") with a "
         "literal",
         Name);
  if (!std::filesystem::is_regular_file(Found->Path))
    fail("the driver reads '{}', and there is no such file", Found->Path);
  return Found->Path;
}

DriverRun::HostBuffer &DriverRun::hostBuffer(std::size_t Id) {
  if (Id >= Buffers.size())
    fail("the driver uses a buffer from an earlier call");
  return Buffers[Id];
}

void DriverRun::upload(std::size_t Id, ArgumentShape Shape) {
  HostBuffer &Host = Buffers[Id];
  Shape.Count = Host.Layout.Count * Host.Layout.Size / Shape.Type->Size;
  Shape.BaseType = Shape.Type;
  Shape.BaseCount = Shape.Count;
  checkFits({&Shape, 1}, Work.Target);
  Bytes Contents = Host.Contents ? std::move(*Host.Contents) : poisoned(Shape);
  std::optional<GuardedBuffer> &Earlier = Kept.Buffers[Id];
  if (!Earlier || Earlier->shape() != Shape || Earlier->image() != Host.Image ||
      !Earlier->initial().equals(Contents)) {
    Kept.Traces.clear();
    Earlier.reset();
    // Any of them may be written, and so have a copy.
    double Footprint = 2.0 * Contents.size();
    for (const std::optional<GuardedBuffer> &Each : Kept.Buffers)
      Footprint += Each ? 2.0 * Each->initial().size() : 0;
    Session.expectBuffers(Footprint);
    Earlier.emplace(Session, Shape, BufferContents(std::move(Contents)),
                    Host.Image);
  }
  Host.OnDevice = true;
}

GuardedBuffer &DriverRun::bind(std::size_t Id, const ArgumentShape &Wanted) {
  if (hostBuffer(Id).Image)
    fail("'{}' is a pointer, and gets an image", Wanted.Spec->Name);
  checkPointee(Buffers[Id].Layout, Wanted);
  if (!Buffers[Id].OnDevice)
    upload(Id, Wanted);
  return *Kept.Buffers[Id];
}

GuardedBuffer &DriverRun::bindImage(std::size_t Id,
                                    const ArgumentShape &Wanted) {
  const ArgumentShape Shape =
      imageShapeOf(*Buffers[Id].Image, Wanted, Kernels[0].Spec.Dialect);
  if (!Buffers[Id].OnDevice)
    upload(Id, Shape);
  return *Kept.Buffers[Id];
}

KernelArgument DriverRun::bindTensorMap(const Passed &Given,
                                        const ArgumentShape &Wanted,
                                        TracedLaunch &For) {
  HostBuffer &Host = hostBuffer(Given.BufferId);
  if (Host.Image)
    fail("'{}' gets a tensor map of an image", Wanted.Spec->Name);
  const ArgumentShape Shape = tensorShapeOf(Host.Layout, *Given.Tensor, Wanted);
  const TensorLayout Layout = checkedLayout(*Given.Tensor, Host.Layout);
  if (!Host.OnDevice)
    upload(Given.BufferId, Shape);
  GuardedBuffer &Data = *Kept.Buffers[Given.BufferId];
  if (Layout.Written || !Host.Contents) {
    Data.allowWrites();
    Host.Writer = For.Kernel;
  }
  const TensorMapBytes Map = Session.device().encodeTensorMap(
      Data.memory(), Shape.Type->Fields[0].Kind, Layout);
  if (Wanted.Spec->How == Passing::ByValue)
    return {.Bytes = For.Values.emplace_back(Map.begin(), Map.end())};
  Memory &Copy =
      *For.TensorMaps.emplace_back(Session.device().allocate(Map.size(), 0));
  Copy.write(0, Map);
  return {.Buffer = &Copy};
}

std::size_t DriverRun::findKernel(std::string_view Name) const {
  std::vector<std::string> Known;
  std::vector<std::size_t> Instances;
  for (std::size_t I = 0; I < Kernels.size(); ++I) {
    if (Kernels[I].Spec.Kernel == Name)
      return I;
    if (withoutTemplateArguments(Kernels[I].Spec.Kernel) == Name)
      Instances.push_back(I);
    Known.push_back(Kernels[I].Spec.Kernel);
  }
  if (Instances.size() != 1)
    fail("the driver launches '{}', and its kernels are '{}'", Name,
         fmt::join(Known, "' and '"));
  return Instances[0];
}

TracedLaunch DriverRun::makeLaunch(std::size_t Index,
                                   const std::vector<Passed> &Arguments) {
  const Launch &L = Kernels[Index].Spec;
  const std::size_t Wanted = std::ranges::count_if(
      L.Arguments, [](const Argument &A) { return isGivenByDriver(A); });
  const std::size_t WithDefaults =
      std::ranges::count_if(L.Arguments, [](const Argument &A) {
        return isGivenByDriver(A) && (A.IsNull || !A.Fill.empty());
      });
  if (Arguments.size() > Wanted || Arguments.size() + WithDefaults < Wanted)
    fail("it takes {}, and gets {}", plural(Wanted, "argument"),
         Arguments.size());

  TracedLaunch New{Index};
  Bindings Sizes = Names;
  auto Given = Arguments.begin();
  for (const ArgumentShape &A : Kernels[Index].Shape.Arguments) {
    const std::string &Name = A.Spec->Name;
    if (A.Spec->How == Passing::Local)
      New.Arguments.push_back(
          {.LocalBytes = std::max(A.bytes(), A.Type->Size)});
    if (!isGivenByDriver(*A.Spec))
      continue;
    if (Given == Arguments.end()) {
      New.Arguments.push_back(
          {.Bytes = A.Spec->IsNull
                        ? std::span<const std::byte>(NullPointer)
                        : New.Values.emplace_back(initialContents(A))});
      continue;
    }
    const Passed &Item = *Given++;
    if (Item.IsNull) {
      if (A.Spec->How != Passing::Buffer)
        fail("'{}' is no pointer, and gets nullptr", Name);
      New.Arguments.push_back({.Bytes = NullPointer});
      continue;
    }
    if ((A.Spec->How == Passing::Sampler) != bool(Item.Sampler))
      fail("'{}' is {} sampler, and gets {} Sampling", Name,
           Item.Sampler ? "no" : "a", Item.Sampler ? "a" : "no");
    if (Item.Sampler) {
      New.Arguments.push_back({.Sampler = *Item.Sampler});
      continue;
    }
    if (Item.Tensor) {
      New.Arguments.push_back(bindTensorMap(Item, A, New));
      continue;
    }
    const bool IsImage =
        A.Spec->How == Passing::Texture || A.Spec->How == Passing::Surface;
    if (IsImage && (Item.Value.First || !hostBuffer(Item.BufferId).Image))
      fail("'{}' is an image or a texture, and gets none", Name);
    if ((A.Spec->How != Passing::ByValue) == bool(Item.Value.First))
      fail("'{}' is {} pointer, and gets {}", Name,
           Item.Value.First ? "a" : "no",
           Item.Value.First ? "no Buffer" : "a Buffer");
    if (!Item.Value.First) {
      GuardedBuffer &Data =
          IsImage ? bindImage(Item.BufferId, A) : bind(Item.BufferId, A);
      if (A.Spec->Use != Role::In) {
        Data.allowWrites();
        Buffers[Item.BufferId].Writer = Index;
      }
      New.Arguments.push_back({.Buffer = &Data.memory(),
                               .AsSurface = A.Spec->How == Passing::Surface});
      continue;
    }
    const Bytes &Value =
        New.Values.emplace_back(convertValue(describe(Item.Value), A));
    New.Arguments.push_back({.Bytes = Value});
    // Where kernels give one size different values, it has the kernel's name.
    const auto Kind = onlyScalar(*A.Type);
    for (const std::string &Size :
         {Name,
          fmt::format("{}::{}", withoutTemplateArguments(L.Kernel), Name)})
      if (Kind && !isReal(*Kind) && Work.Size.contains(Size))
        Sizes[Size] = loadInteger(*Kind, Value.data());
  }
  for (std::size_t Id = 0; Id < Buffers.size() && !New.Arguments.empty(); ++Id)
    if (Buffers[Id].IsExposed) {
      Buffers[Id].Writer = Index;
      New.Arguments[0].Indirect.push_back(&Kept.Buffers[Id]->memory());
    }
  New.Threads = geometryOf(L, Sizes);
  if (const std::string Why = whyCannotLaunch(Work.Target, {}, New.Threads);
      !Why.empty())
    throw Error(Why);
  return New;
}

void DriverRun::runKernel(std::string_view Name,
                          const std::vector<Passed> &Arguments) {
  recordingFailure([&] {
    if (Trace.size() == MostLaunches)
      throw VariantFailure(
          Status::Timeout,
          fmt::format("the driver makes more than {} launches", MostLaunches));
    const std::size_t Index = findKernel(Name);
    try {
      Trace.push_back(makeLaunch(Index, Arguments));
    } catch (const Error &Problem) {
      fail("the driver's launch of '{}': {}", Name, Problem.what());
    }
    Callbacks.OnLaunch(Trace.back());
  });
}

void *DriverRun::addressOf(std::size_t Id) {
  static const Argument InStruct{"a buffer inside a struct", Passing::Buffer,
                                 Role::InOut};
  HostBuffer &Host = hostBuffer(Id);
  if (Host.Image)
    fail("an image has no address");
  if (!Host.OnDevice)
    upload(Id, {&InStruct, &plainTypeOf(Host.Layout)});
  Host.IsExposed = true;
  Kept.Buffers[Id]->allowWrites();
  return std::bit_cast<void *>(Kept.Buffers[Id]->memory().address());
}

void DriverRun::expectEqual(const Objects &Actual, const Objects &Wanted) {
  recordingFailure([&] {
    static const Argument Expected{"the host's result", Passing::Buffer,
                                   Role::InOut};
    if (Actual.Count != Wanted.Count)
      throw VariantFailure(
          Status::Wrong,
          fmt::format("the host's result has {}, and should have {}",
                      plural(Actual.Count, "value"), Wanted.Count));
    const auto BytesOf = [](const Objects &Given) {
      return std::span(static_cast<const std::byte *>(Given.First),
                       Given.Count * Given.Size);
    };
    Callbacks.OnExpect(
        {&Expected, &plainTypeOf(describe(Actual)), Actual.Count},
        BytesOf(Wanted), BytesOf(Actual));
  });
}

void DriverRun::readBuffer(std::size_t Id, void *To) {
  const HostBuffer &Host = hostBuffer(Id);
  if (!Host.OnDevice && !Host.Contents && Host.Layout.Count > 0)
    fail("the driver reads a buffer that nothing has written");
  const auto Copy = [&](std::span<const std::byte> Data) {
    std::ranges::copy(Data, static_cast<std::byte *>(To));
  };
  if (Host.OnDevice)
    Kept.Buffers[Id]->inspect(Copy);
  else if (Host.Contents)
    Copy(*Host.Contents);
}

void DriverRun::compareBuffer(std::size_t Id,
                              const std::function<Objects()> &Answer) {
  recordingFailure([&] {
    const std::optional<std::size_t> Writer = hostBuffer(Id).Writer;
    if (!Writer)
      fail("the driver compares a buffer that no kernel could write; for a "
           "value that the host works out, call 'expect'");
    Output Wanted{Id, Kernels[*Writer].Spec, *Kept.Buffers[Id]};
    if (Answer)
      Wanted.Answer = [&] {
        const Objects Right = Answer();
        if (Right.Count != Buffers[Id].Layout.Count)
          fail("the driver compares {} with {}",
               plural(Buffers[Id].Layout.Count, "element"), Right.Count);
        return std::span(static_cast<const std::byte *>(Right.First),
                         Right.Count * Right.Size);
      };
    Callbacks.OnCompare(Wanted);
  });
}

} // namespace pragmatune

#include "runtime/runner/DriverRun.h"

#include "runtime/backend/Architectures.h"
#include "runtime/measure/Fill.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace pragmatune {

namespace {

/// A function that goes past it is taken never to converge.
constexpr std::size_t MostSteps = 100'000;

std::string_view withoutTemplateArguments(std::string_view Kernel) {
  return Kernel.substr(0, Kernel.find('<'));
}

std::optional<Scalar> onlyScalar(const ElementType &Type) {
  return laneCount(Type) == 1 ? std::optional(Type.Fields[0].Kind)
                              : std::nullopt;
}

/// Host code has only the bits of the 16-bit reals.
bool holdsReals(Scalar Kind) { return isReal(Kind) && sizeOf(Kind) > 2; }

} // namespace

DriverRun::DriverRun(const Assignment &Work, std::size_t First, Bindings Names,
                     std::vector<LaunchShape> Shapes, Device &Target,
                     DriverBuffers &Held, Hooks Do)
    : Work(Work), First(First), Names(std::move(Names)),
      Shapes(std::move(Shapes)), Target(Target), Held(Held), Do(std::move(Do)) {
}

LaunchTrace DriverRun::call(void (*Function)(Driver &)) {
  Held.restore();
  try {
    try {
      Function(*this);
    } catch (...) {
      Failure = Failure ? Failure : std::current_exception();
    }
    if (Failure)
      std::rethrow_exception(Failure);
    if (Steps.empty())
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
  return std::move(Steps);
}

void DriverRun::remembering(const std::function<void()> &Action) {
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
  for (const auto Find :
       {&GuardedBuffer::findOverrun, &GuardedBuffer::findWriteToInput})
    for (std::size_t Id = 0; Id < Buffers.size(); ++Id)
      if (std::string Damage =
              Buffers[Id].OnDevice ? (*Held.Buffers[Id].*Find)(Staging) : "";
          !Damage.empty())
        return Damage;
  return {};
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
  Made &New = Buffers.emplace_back(Made{Contents});
  if (const auto *Start = static_cast<const std::byte *>(Contents.First))
    New.Contents.emplace(Start, Start + Contents.Count * Contents.Size);
  Held.Buffers.resize(std::max(Held.Buffers.size(), Buffers.size()));
  return Buffers.size() - 1;
}

std::string DriverRun::path(std::string_view Name) {
  const std::vector<InputFile> &Files =
      Work.Kernels.Launches[First].DriverFiles;
  const auto Found = std::ranges::find(Files, Name, &InputFile::Name);
  if (Found == Files.end())
    fail("the driver asks for the file '{0}'; write path(\"{0}\") with a "
         "literal",
         Name);
  if (!std::filesystem::is_regular_file(Found->Path))
    fail("the driver reads '{}', and there is no such file", Found->Path);
  return Found->Path;
}

DriverRun::Made &DriverRun::made(std::size_t Id) {
  if (Id >= Buffers.size())
    fail("the driver uses a buffer from an earlier call");
  return Buffers[Id];
}

void DriverRun::upload(std::size_t Id, ArgumentShape Shape) {
  Made &Host = Buffers[Id];
  Shape.Count = Host.Kind.Count * Host.Kind.Size / Shape.Type->Size;
  Shape.BaseType = Shape.Type;
  Shape.BaseCount = Shape.Count;
  checkFits({&Shape, 1}, Work.Target);
  Bytes Contents = Host.Contents ? std::move(*Host.Contents) : poisoned(Shape);
  std::optional<GuardedBuffer> &Kept = Held.Buffers[Id];
  if (!Kept || Kept->shape() != Shape || Kept->image() != Host.Image ||
      (!Contents.empty() && std::memcmp(Kept->initial().data(), Contents.data(),
                                        Contents.size()) != 0)) {
    Held.Scripts.clear();
    Kept.emplace(Target, Shape, std::move(Contents), Host.Image);
  }
  Host.OnDevice = true;
}

GuardedBuffer &DriverRun::bind(std::size_t Id, const ArgumentShape &Wanted) {
  const Objects &Given = made(Id).Kind;
  if (Buffers[Id].Image)
    fail("'{}' is a pointer, and gets an image", Wanted.Spec->Name);
  const ElementType &Type = *Wanted.Type;
  const bool Fits =
      Given.Of == Objects::Other
          ? Given.Size == Type.Size
          : std::ranges::all_of(Type.Fields, [&](const Field &F) {
              return sizeOf(F.Kind) == Given.Size &&
                     holdsReals(F.Kind) == (Given.Of == Objects::Real);
            });
  if (!Fits || Given.Count * Given.Size % Type.Size != 0)
    fail("'{}' points to {}, and gets a buffer of {} {} of {}",
         Wanted.Spec->Name, Type.Name, Given.Count,
         Given.Of == Objects::Other  ? "structs"
         : Given.Of == Objects::Real ? "reals"
                                     : "integers",
         plural(Given.Size, "byte"));
  if (!Buffers[Id].OnDevice)
    upload(Id, Wanted);
  return *Held.Buffers[Id];
}

Bytes DriverRun::convert(const Objects &Given, const ArgumentShape &Wanted) {
  const auto *From = static_cast<const std::byte *>(Given.First);
  const std::optional<Scalar> Kind = onlyScalar(*Wanted.Type);
  Bytes Result(Wanted.Type->Size);
  if (Given.Of == Objects::Other && Given.Size == Result.size())
    return {From, From + Given.Size};
  if (!Kind || Given.Of == Objects::Other || Given.Size > sizeof(double) ||
      (Given.Of == Objects::Real && !isReal(*Kind)))
    fail("'{}' has the type {}, and gets another", Wanted.Spec->Name,
         Wanted.Type->Name);
  if (Given.Of == Objects::Real) {
    storeReal(*Kind, Result.data(),
              loadReal(Given.Size == 4 ? Scalar::Float : Scalar::Double, From));
    return Result;
  }
  const std::int64_t Number =
      loadInteger(integerOf(Given.Size, Given.Of == Objects::Signed), From);
  storeInteger(*Kind, Result.data(), Number);
  if (!isReal(*Kind) && loadInteger(*Kind, Result.data()) != Number)
    fail("'{}' has the type {}, which cannot hold {}", Wanted.Spec->Name,
         Wanted.Type->Name, Number);
  return Result;
}

std::size_t DriverRun::findLaunch(std::string_view Name) const {
  const std::vector<Launch> &All = Work.Kernels.Launches;
  std::vector<std::string> Known;
  std::vector<std::size_t> Instances;
  for (std::size_t I = First; I < All.size(); ++I) {
    if (All[I].DriverEntry != All[First].DriverEntry)
      continue;
    if (All[I].Kernel == Name)
      return I;
    if (withoutTemplateArguments(All[I].Kernel) == Name)
      Instances.push_back(I);
    Known.push_back(All[I].Kernel);
  }
  if (Instances.size() != 1)
    fail("the driver launches '{}', and its kernels are '{}'", Name,
         fmt::join(Known, "' and '"));
  return Instances[0];
}

Step DriverRun::makeStep(std::size_t Index,
                         const std::vector<Passed> &Arguments) {
  const Launch &L = Work.Kernels.Launches[Index];
  const std::size_t Wanted =
      std::ranges::count_if(L.Arguments, [](const Argument &A) {
        return A.How != Passing::Local && A.How != Passing::Symbol;
      });
  if (Arguments.size() != Wanted)
    fail("it takes {}, and gets {}", plural(Wanted, "argument"),
         Arguments.size());

  Step New{Index};
  Bindings Sizes = Names;
  auto Given = Arguments.begin();
  for (const ArgumentShape &A : Shapes[Index].Arguments) {
    const std::string &Name = A.Spec->Name;
    if (A.Spec->How == Passing::Local)
      New.Arguments.push_back(
          {.LocalBytes = std::max(A.bytes(), A.Type->Size)});
    if (A.Spec->How == Passing::Local || A.Spec->How == Passing::Symbol)
      continue;
    const Passed &Item = *Given++;
    if ((A.Spec->How == Passing::Sampler) != bool(Item.Sampler))
      fail("'{}' is {} sampler, and gets {} Sampling", Name,
           Item.Sampler ? "no" : "a", Item.Sampler ? "a" : "no");
    if (Item.Sampler) {
      New.Arguments.push_back({.Sampler = *Item.Sampler});
      continue;
    }
    const bool IsImage =
        A.Spec->How == Passing::Texture || A.Spec->How == Passing::Surface;
    if (IsImage && (Item.Value.First || !made(Item.BufferId).Image))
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
    const Bytes &Value = New.Values.emplace_back(convert(Item.Value, A));
    New.Arguments.push_back({.Bytes = Value});
    // Where kernels give one size different values, it has the kernel's name.
    const auto Kind = onlyScalar(*A.Type);
    for (const std::string &Size :
         {Name,
          fmt::format("{}::{}", withoutTemplateArguments(L.Kernel), Name)})
      if (Kind && !isReal(*Kind) && Work.Size.contains(Size))
        Sizes[Size] = loadInteger(*Kind, Value.data());
  }
  New.Threads = geometryOf(L, Sizes);
  if (const std::string Why = whyCannotLaunch(Work.Target, {}, New.Threads);
      !Why.empty())
    throw Error(Why);
  return New;
}

void DriverRun::runKernel(std::string_view Name,
                          const std::vector<Passed> &Arguments) {
  remembering([&] {
    if (Steps.size() == MostSteps)
      throw VariantFailure(
          Status::Timeout,
          fmt::format("the driver makes more than {} launches", MostSteps));
    const std::size_t Index = findLaunch(Name);
    try {
      Steps.push_back(makeStep(Index, Arguments));
    } catch (const Error &Problem) {
      fail("the driver's launch of '{}': {}", Name, Problem.what());
    }
    Do.Launch(Steps.back());
  });
}

void DriverRun::readBuffer(std::size_t Id, void *To) {
  const Made &Host = made(Id);
  if (!Host.OnDevice && !Host.Contents && Host.Kind.Count > 0)
    fail("the driver reads a buffer that nothing has written");
  if (Host.Kind.Count > 0)
    std::ranges::copy(Host.OnDevice ? Held.Buffers[Id]->read(Staging)
                                    : *Host.Contents,
                      static_cast<std::byte *>(To));
}

void DriverRun::compareBuffer(std::size_t Id,
                              const std::function<Objects()> &Answer) {
  remembering([&] {
    const std::optional<std::size_t> Writer = made(Id).Writer;
    if (!Writer)
      fail("the driver compares a buffer that no kernel could write");
    Output Wanted{*Writer, *Held.Buffers[Id]};
    if (Answer)
      Wanted.Answer = [&] {
        const Objects Right = Answer();
        if (Right.Count != Buffers[Id].Kind.Count)
          fail("the driver compares {} with {}",
               plural(Buffers[Id].Kind.Count, "element"), Right.Count);
        return std::span(static_cast<const std::byte *>(Right.First),
                         Right.Count * Right.Size);
      };
    Do.Compare(Wanted);
  });
}

} // namespace pragmatune

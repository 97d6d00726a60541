#include "runtime/tune/RecordedCapture.h"

#include "runtime/measure/Fill.h"
#include "runtime/measure/Npy.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/GuardedBuffer.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <regex>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

std::span<const std::byte> asBytes(std::string_view Text) {
  return std::as_bytes(std::span(Text));
}

/// Returns the name with no scopes, and then each template argument.
std::vector<std::string> partsOf(std::string Name) {
  static const std::regex Noise(R"(\s|[uUlL]+\b(?=[,>])|\(\w[\w:]*\)(?=\d))");
  const std::size_t Open = std::min(Name.find('<'), Name.size());
  std::vector<std::string> Parts =
      split(std::regex_replace(Name.substr(Open), Noise, ""), ',');
  for (std::string &Part : Parts)
    std::erase_if(Part, [](char C) { return C == '<' || C == '>'; });
  Name.resize(Open);
  Parts.insert(Parts.begin(), Name.substr(Name.rfind(':') + 1));
  return Parts;
}

/// One recorded launch, seen through a description.
class TypedLaunch {
public:
  TypedLaunch(const RecordedLaunch &Seen, const Plan &Alone,
              const DeviceInfo &Target)
      : Seen(Seen), P(Alone), L(Alone.Launches[0]), Target(Target),
        Defaults(defaultConfig(Alone)) {}

  /// Finds the size. Returns why the launch does not fit, or else "".
  std::string fit(const std::vector<Problem> &Sizes, bool ComparesGeometry) {
    std::string Reason;
    for (const bool FromBuffers : {true, false})
      for (const Problem &Declared : Sizes)
        try {
          Size = Declared;
          readSizes(FromBuffers);
          Shape = shapeOf(L, Defaults, Defaults,
                          merged(Size, deviceBindings(&Target)));
          checkArguments();
          if (ComparesGeometry && (Shape.Threads.Block != Seen.Shape.Block ||
                                   Shape.Threads.Grid != Seen.Shape.Grid))
            fail("it has another block or grid");
          return "";
        } catch (const Error &Mismatch) {
          Reason = Mismatch.what();
        }
    return Reason;
  }

  const Problem &size() const { return Size; }

  CapturedLaunch write(const fs::path &Folder,
                       std::span<const RecordedLaunch> All) const {
    createDirectories(Folder);
    CapturedLaunch Made{L.Kernel, Size, Folder};
    std::map<std::uint64_t, const Argument *> Owners;
    for (const ArgumentShape &A : Shape.Arguments) {
      const Argument &Spec = *A.Spec;
      if (const std::uint64_t Address = isBuffer(Spec) ? addressOf(Spec) : 0) {
        if (const auto [Owner, IsNew] = Owners.emplace(Address, &Spec);
            !IsNew && Spec.SameAs.empty())
          Made.Pairs.emplace_back(Owner->second->Name, Spec.Name);
        const RecordedBuffer &Holder = holderOf(Spec);
        if (const std::size_t Count = std::min<std::size_t>(
                Address - Holder.Address, GuardedBuffer::GuardBytes))
          replaceFile(Folder / (Spec.Name + PrecedingExtension),
                      Holder.read(Address - Holder.Address - Count, Count));
      }
      if (Spec.How == Passing::Symbol ? Seen.variable(Spec.Name) != nullptr
                                      : isCaptured(P, Spec))
        replaceFile(Folder / (Spec.Name + ".npy"),
                    npyFile(*A.Type, asBytes(startOf(Spec, A.bytes(), All))));
    }
    return Made;
  }

private:
  static bool isBuffer(const Argument &A) { return A.How == Passing::Buffer; }

  const RecordedArgument &parameterOf(const Argument &A) const {
    const std::size_t Index = &A - L.Arguments.data();
    if (Index >= Seen.Arguments.size())
      fail("it has no value for '{}'", A.Name);
    return Seen.Arguments[Index];
  }

  /// Returns Count bytes of what a value or a variable is, or a buffer holds.
  std::string contentsOf(const Argument &A, std::size_t Offset,
                         std::size_t Count) const {
    if (Count == 0)
      return "";
    if (isBuffer(A))
      return holderOf(A).read(addressOf(A) - holderOf(A).Address + Offset,
                              Count);
    if (!A.Parent.empty())
      return contentsOf(parentOf(A), A.Offset + Offset, Count);
    if (A.How != Passing::Symbol)
      return parameterOf(A).Bytes.substr(
          std::min(Offset, parameterOf(A).Bytes.size()), Count);
    const RecordedBuffer *Variable = Seen.variable(A.Name);
    return Variable ? Variable->read(Offset, Count) : "";
  }

  /// Returns what an argument starts with. Programs often run two kernels that
  /// give one result, and the second finds it in place, which would check
  /// nothing. It gets what the buffer held before another launch changed it.
  std::string startOf(const Argument &A, std::size_t Count,
                      std::span<const RecordedLaunch> All) const {
    if (isBuffer(A) && A.GetsResults && Count > 0 && holderOf(A).Changed == 0)
      for (const RecordedLaunch &Other : All)
        if (const RecordedBuffer *Earlier = Other.holderOf(addressOf(A));
            Earlier && Earlier->Changed > 0 &&
            Earlier->Address == holderOf(A).Address &&
            Earlier->Size == holderOf(A).Size &&
            Earlier->File.filename() != holderOf(A).File.filename())
          return Earlier->read(addressOf(A) - Earlier->Address, Count);
    return contentsOf(A, 0, Count);
  }

  const Argument &parentOf(const Argument &A) const {
    return *std::ranges::find(L.Arguments, A.Parent, &Argument::Name);
  }

  std::uint64_t addressOf(const Argument &A) const {
    return pointerAt(A.Parent.empty()
                         ? parameterOf(A).Bytes
                         : contentsOf(parentOf(A), A.Offset, sizeof(void *)));
  }

  const RecordedBuffer &holderOf(const Argument &A) const {
    const RecordedBuffer *Holder = Seen.holderOf(addressOf(A));
    if (!Holder)
      fail("its '{}' points to no allocation", A.Name);
    return *Holder;
  }

  std::size_t extentOf(const Argument &A) const {
    return holderOf(A).Address + holderOf(A).Size - addressOf(A);
  }

  /// A size comes from the scalar that receives it, or from a buffer's length.
  void readSizes(bool FromBuffers) {
    for (const Argument &A : L.Arguments)
      if (FromBuffers && isBuffer(A) && Size.contains(A.Count))
        Size[A.Count] =
            std::int64_t(extentOf(A) / typeIn(A, merged(Defaults, Size)).Size);
    for (const Argument &A : L.Arguments)
      if (const std::string Name = sizeReceived(P, A); !Name.empty()) {
        const Scalar Kind = A.Types[0].Fields.at(0).Kind;
        const std::string Bytes = contentsOf(A, 0, sizeOf(Kind));
        if (Bytes.size() == sizeOf(Kind))
          Size[Name] = isReal(Kind)
                           ? Value(loadReal(Kind, asBytes(Bytes).data()))
                           : Value(loadInteger(Kind, asBytes(Bytes).data()));
      }
  }

  void checkArguments() const {
    for (const ArgumentShape &A : Shape.Arguments) {
      const Argument &Spec = *A.Spec;
      if (isBuffer(Spec) && Spec.IsNull) {
        if (Seen.holderOf(addressOf(Spec)))
          fail("its '{}' is not null", Spec.Name);
      } else if (isBuffer(Spec)) {
        if (A.bytes() > 0 && extentOf(Spec) < A.bytes())
          fail("its '{}' has {} elements, and not {}", Spec.Name,
               extentOf(Spec) / A.Type->Size, A.Count);
        if (!Spec.SameAs.empty() &&
            addressOf(Spec) !=
                addressOf(*Shape.Arguments[indexOf(Shape, Spec.SameAs)].Spec))
          fail("its '{}' is not '{}'", Spec.Name, Spec.SameAs);
      } else if (Spec.How == Passing::ByValue && Spec.Parent.empty()) {
        const std::string &Given = parameterOf(Spec).Bytes;
        if (Given.size() != A.bytes())
          fail("its '{}' has {} bytes, and not {}", Spec.Name, Given.size(),
               A.bytes());
        if (Spec.ShapesLaunch && isDense(*A.Type) &&
            !followsTunable(P, Spec.Fill.empty() ? "" : Spec.Fill[0]) &&
            !std::ranges::equal(initialContents(A), asBytes(Given)))
          fail("its '{}' has another value", Spec.Name);
      }
    }
  }

  const RecordedLaunch &Seen;
  const Plan &P;
  const Launch &L;
  const DeviceInfo &Target;
  const Config Defaults;
  Problem Size;
  LaunchShape Shape;
};

/// Returns the launches of the kernel, and of a template those of the instance
/// that is spelt most like the description's.
std::vector<const RecordedLaunch *>
launchesOf(std::span<const RecordedLaunch> All, const Plan &Alone) {
  const Launch &L = Alone.Launches[0];
  const std::vector<std::string> Wanted = partsOf(
      L.Kernel.find('<') == L.Kernel.npos || !Alone.CompiledSizes.empty()
          ? L.Kernel
          : instantiate(L.Entry, Alone.Parameters, defaultConfig(Alone))
                .substr(1));
  std::map<std::size_t, std::vector<const RecordedLaunch *>> ByLikeness;
  for (const RecordedLaunch &Each : All) {
    const std::vector<std::string> Parts = partsOf(Each.Kernel);
    std::size_t Alike = 0;
    for (std::size_t I = 0; I < std::min(Parts.size(), Wanted.size()); ++I)
      Alike += Parts[I] == Wanted[I];
    if (Parts[0] == partsOf(L.Kernel)[0])
      ByLikeness[Alike].push_back(&Each);
  }
  return ByLikeness.empty() ? std::vector<const RecordedLaunch *>()
                            : ByLikeness.rbegin()->second;
}

} // namespace

std::vector<CapturedLaunch> bindRecorded(std::span<const RecordedLaunch> All,
                                         const Plan &Whole, std::size_t Index,
                                         const DeviceInfo &Target) {
  static const TemporaryDirectory Typed;
  const Plan Alone = planOfLaunch(Whole, Index);
  std::vector<Problem> Declared = problemsOf(Whole, &Target);
  for (Problem &Size : Declared)
    std::erase_if(Size, [&](const auto &Entry) {
      return !std::ranges::count(Alone.Sizes, Entry.first);
    });
  std::vector<CapturedLaunch> Bound;
  std::string Mismatch;
  // The source's values may have changed since the recording.
  for (const bool ComparesGeometry : {true, false}) {
    for (const RecordedLaunch *Seen : launchesOf(All, Alone)) {
      TypedLaunch Launch(*Seen, Alone, Target);
      if (const std::string Reason = Launch.fit(Declared, ComparesGeometry);
          !Reason.empty())
        Mismatch = fmt::format("'{}' does not fit the description of '{}': {}",
                               Seen->Folder.string(), Alone.Name, Reason);
      else if (!std::ranges::count(Bound, Launch.size(), &CapturedLaunch::Size))
        Bound.push_back(
            Launch.write(Typed.path() / digest(Seen->Folder.native() +
                                               Alone.Name + Alone.Fingerprint),
                         All));
    }
    if (!Bound.empty() && !ComparesGeometry)
      fmt::print(stderr,
                 "note: '{}' was recorded with another block or grid than its "
                 "description gives, at {}; only the data is used\n",
                 Alone.Name, toString(Bound[0].Size));
    if (!Bound.empty())
      return Bound;
  }
  if (!Mismatch.empty())
    fail("{}", Mismatch);
  return Bound;
}

} // namespace pragmatune

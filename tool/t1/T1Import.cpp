#include "runtime/plan/Variant.h"
#include "runtime/recording/JsonInput.h"
#include "runtime/support/Files.h"
#include "runtime/support/Text.h"
#include "tool/ValueList.h"
#include "tool/t1/T1.h"
#include "tool/t1/T1Launch.h"

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// Where Kernel Tuner looks for it, but beside the T1 file first.
fs::path locate(const fs::path &Named, const fs::path &T1File) {
  const fs::path Folder = T1File.parent_path();
  for (const fs::path &Place : {Folder / Named, Named, Folder / ".." / Named})
    if (std::error_code Ignored; is_regular_file(Place, Ignored))
      return Place.lexically_normal();
  return Named;
}

SourceOptions sourceOf(const Json &Spec, const fs::path &T1File) {
  const Json &Dialect = member(Spec, "Language");
  if (Dialect != "CUDA" && Dialect != "OpenCL" && Dialect != "HIP")
    fail("KernelSpecification.Language: it must be CUDA, HIP or OpenCL");
  const fs::path File = locate(textOf(member(Spec, "KernelFile")), T1File);
  SourceOptions Source{.Files = {File}};
  if (File.extension() != (Dialect == "OpenCL" ? ".cl" : ".cu") &&
      File.extension() != ".hip")
    Source.LanguageName = Dialect == "OpenCL" ? "opencl" : "cuda";
  for (const Json &Flag : member(Spec, "CompilerOptions"))
    if (!textOf(Flag).empty() &&
        (Dialect != "OpenCL" || !textOf(Flag).starts_with("-std=")))
      Source.Flags.push_back(textOf(Flag));
  return Source;
}

std::string defaultText(const Parameter &Param) {
  // To OpenCL's preprocessor, `true` is 0.
  const auto *Flag = std::get_if<bool>(&Param.Default);
  return Flag ? (*Flag ? "1" : "0") : toString(Param.Default);
}

/// The file's other flags are not for us to act on.
std::optional<KernelOutline> outlineOf(const SourceOptions &Source,
                                       const T1Space &Tunables,
                                       const std::string &Kernel) {
  SourceOptions Reading = Source;
  std::erase_if(Reading.Flags, [](const std::string &Flag) {
    return Flag.size() <= 2 ||
           !(Flag.starts_with("-D") || Flag.starts_with("-I"));
  });
  Reading.Flags.emplace_back("-Dkernel_tuner=1");
  for (const Parameter &Param : Tunables.Parameters)
    Reading.Flags.push_back(
        fmt::format("-D{}={}", Param.Name, defaultText(Param)));
  return outlineKernel(Reading.inputs()[0], Kernel.substr(0, Kernel.find('<')));
}

std::string spaceText(const T1Space &Tunables, bool IsOpenCL,
                      std::string_view Kernel,
                      const std::set<std::string> &Defined) {
  std::string Text;
  // Such a file keeps values for when no tuner sets them.
  if (Kernel.find("kernel_tuner") != std::string_view::npos)
    Text += "#define kernel_tuner 1\n";
  for (const Parameter &Param : Tunables.Parameters) {
    Text += fmt::format("#pragma tune param({}: {})\n", Param.Name,
                        valueList(Param.Values));
    if (Defined.contains(Param.Name))
      continue;
    // nvcc expands no macro in `#pragma unroll`, so Kernel Tuner does this too.
    if (!IsOpenCL && Param.Name.starts_with("loop_unroll_factor"))
      Text += fmt::format("constexpr int {} = {};\n", Param.Name,
                          defaultText(Param));
    else
      Text += fmt::format("#define {} {}\n", Param.Name, defaultText(Param));
  }
  for (const Expr &Condition : Tunables.Conditions)
    Text += fmt::format("#pragma tune restrict({})\n", pragmaText(Condition));
  return Text;
}

/// Other tuners paste text where we bind a constant.
void checkValues(const Parameter &Param, std::string_view Kernel,
                 std::vector<std::string> &Warnings) {
  if (Param.Name.starts_with("loop_unroll_factor") &&
      std::ranges::count(Param.Values, Value(0)))
    Warnings.push_back(fmt::format(
        "for {} = 0, Kernel Tuner removes the `#pragma unroll`; some compilers "
        "refuse that value, so put the pragma under a condition",
        Param.Name));
  constexpr std::array Types{"float", "double", "half", "int",     "uint",
                             "char",  "short",  "long", "unsigned"};
  for (const Value &V : Param.Values)
    if (const auto *Word = std::get_if<std::string>(&V);
        Word && Kernel.find(*Word) == std::string_view::npos &&
        std::ranges::none_of(
            Types, [&](const char *Type) { return Word->starts_with(Type); }))
      Warnings.push_back(fmt::format(
          "'{}', a value of {}, has to name a type or an enumerator", *Word,
          Param.Name));
}

std::vector<std::string> limitsOf(const Json &Document, long double Valid) {
  std::vector<std::string> Options;
  for (const Json &Budget : member(Document, "Budget")) {
    const Json &Type = member(Budget, "Type"),
               &Amount = member(Budget, "BudgetValue");
    if (!Amount.is_number())
      fail("Budget: a BudgetValue is no number");
    Options.emplace_back(Type == "TuningDuration" ? "--time-limit"
                                                  : "--budget");
    Options.push_back(fmt::format(
        "{:.0f}", std::ceil(Amount.get<double>() *
                            (Type == "ConfigurationFraction" ? Valid : 1))));
  }
  return Options;
}

T1Draft draft(const fs::path &Path) {
  const std::optional<Json> Document = JsonInput(Path).parse();
  if (!Document)
    fail("it is cut off");
  T1Draft Made;
  const T1Space Tunables = readT1Space(*Document, Made.Warnings);
  const Json &Spec = member(*Document, "KernelSpecification");
  Made.Source = sourceOf(Spec, Path);
  Made.Valid = Tunables.Valid;
  Made.Cartesian = Tunables.Cartesian;
  Made.Options = limitsOf(*Document, Made.Valid.Count);

  const std::string &File = Made.Source.Files[0];
  const std::string Name = textOf(member(Spec, "KernelName"));
  std::error_code Ignored;
  std::optional<KernelOutline> Declared;
  if (!fs::is_regular_file(File, Ignored))
    Made.WhyAlone = fmt::format("there is no file '{}'", File);
  else if (Declared = outlineOf(Made.Source, Tunables, Name); !Declared)
    Made.WhyAlone = fmt::format("'{}' has no kernel '{}'", File, Name);
  else if (Declared->Annotated)
    Made.WhyAlone = fmt::format("'{}' is annotated already", File);
  const bool Alone = !Made.WhyAlone.empty();
  const std::string Kernel = Alone ? "" : readFile(File);

  std::string Head =
      spaceText(Tunables, member(Spec, "Language") == "OpenCL", Kernel,
                Alone ? std::set<std::string>() : Declared->Macros);
  for (const Parameter &Param : Tunables.Parameters)
    checkValues(Param, Kernel, Made.Warnings);
  Head += Alone ? "\n// Beside the kernel, uncomment these, and match its "
                  "parameters' names.\n"
                : "\n";
  // T1's data files are beside it, and a pragma's are beside the source.
  const fs::path DataFolder =
      fs::proximate(fs::absolute(Path).parent_path(),
                    fs::absolute(Alone ? Path : fs::path(File)).parent_path());
  for (const std::string &Line :
       t1Launch(Spec, Tunables.Scope, Declared, DataFolder, Made.Warnings)) {
    Head += fmt::format("{}#pragma tune {}\n", Alone ? "// " : "", Line);
    Made.IsIncomplete |= Line.find(Unknown) != Line.npos;
  }
  Made.Bytes = Kernel;
  Made.Bytes.insert(textStart(Kernel), replaceAll(Alone ? Head : Head + "\n",
                                                  "\n", lineBreakOf(Kernel)));
  return Made;
}

} // namespace

T1Draft importT1(const fs::path &Path) try {
  return draft(Path);
} catch (const Error &E) {
  fail("cannot import '{}': {}", Path.string(), E.what());
}

} // namespace pragmatune

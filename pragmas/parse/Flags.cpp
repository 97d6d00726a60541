#include "pragmas/parse/Flags.h"

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

enum class Use {
  Switch,
  /// Becomes NAME=VALUE.
  Setting,
  Macro,
  Folder,
  SystemFolder,
  LastFolder,
  ForcedInclude,
  Standard,
  Architecture,
  Dialect,
  ResponseFile,
  HostFlags,
  /// Its value must not be mistaken for a flag.
  Ignored
};

struct Option {
  Use Meaning;
  /// The first is the one that ParseJob::Flags has.
  std::vector<StringRef> Names;
};

const Option Options[] = {
    {Use::Macro, {"-D", "--define-macro"}},
    {Use::Macro, {"-U", "--undefine-macro"}},
    {Use::Folder, {"-I", "--include-path", "--include-directory", "-iquote"}},
    {Use::SystemFolder, {"-isystem", "--system-include"}},
    {Use::LastFolder, {"-idirafter"}},
    {Use::ForcedInclude, {"-include", "--pre-include", "--include"}},
    {Use::Standard, {"-std", "--std"}},
    {Use::Architecture,
     {"-arch", "--gpu-architecture", "-gencode", "--generate-code",
      "--offload-arch", "--cuda-gpu-arch", "--amdgpu-target"}},
    {Use::Dialect, {"-x", "--x"}},
    {Use::ResponseFile, {"--options-file", "-optf"}},
    {Use::HostFlags, {"-Xcompiler", "--compiler-options"}},
    {Use::Setting, {"-maxrregcount", "--maxrregcount"}},
    {Use::Setting, {"--ftz", "-ftz"}},
    {Use::Setting, {"--fmad", "-fmad"}},
    {Use::Setting, {"--prec-div", "-prec-div"}},
    {Use::Setting, {"--prec-sqrt", "-prec-sqrt"}},
    {Use::Setting, {"--ptxas-options", "-Xptxas"}},
    {Use::Setting, {"-ffp-contract"}},
    {Use::Switch, {"--use_fast_math", "-use_fast_math"}},
    {Use::Switch, {"--restrict", "-restrict"}},
    {Use::Switch, {"--expt-relaxed-constexpr", "-expt-relaxed-constexpr"}},
    {Use::Switch,
     {"--extended-lambda", "-extended-lambda", "--expt-extended-lambda",
      "-expt-extended-lambda"}},
    {Use::Switch,
     {"--extra-device-vectorization", "-extra-device-vectorization"}},
    {Use::Switch, {"-ffast-math", "-Ofast"}},
    {Use::Switch,
     {"-fgpu-flush-denormals-to-zero", "-fcuda-flush-denormals-to-zero"}},
    {Use::Switch, {"-munsafe-fp-atomics"}},
    {Use::Switch, {"-mwavefrontsize64"}},
    {Use::Switch, {"-mcumode"}},
    {Use::Ignored,
     {"-o", "-MF", "-MT", "-MQ", "-Xlinker", "-Xnvlink", "-Xfatbin", "-Xcudafe",
      "-Xarch_host", "-mllvm", "-include-pch", "-ccbin"}},
};

/// Response files that name each other end here.
constexpr int MaxResponseDepth = 16;

/// The option that Word starts, and its value if Word holds that too.
std::pair<const Option *, std::optional<StringRef>> match(StringRef Word) {
  const auto [Head, Tail] = Word.split('=');
  for (const Option &O : Options)
    if (llvm::is_contained(O.Names, Head))
      return {&O, Head == Word ? std::nullopt : std::optional(Tail)};
  for (const StringRef Prefix :
       {"-D", "-U", "-I", "-isystem", "-idirafter", "-iquote", "-x"})
    if (Word.starts_with(Prefix))
      return {match(Prefix).first, Word.drop_front(Prefix.size())};
  return {nullptr, std::nullopt};
}

std::vector<std::string> splitWords(StringRef Text) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

/// Splits a value as nvcc does. It keeps quotes, and drops a backslash.
std::vector<std::string> splitAsNvcc(StringRef Value) {
  std::vector<std::string> Parts(1);
  bool InQuotes = false;
  for (std::size_t I = 0; I < Value.size(); ++I) {
    InQuotes ^= Value[I] == '"';
    if (Value[I] == ',' && !InQuotes)
      Parts.emplace_back();
    else
      Parts.back() += Value[I += Value[I] == '\\' && I + 1 < Value.size()];
  }
  std::erase(Parts, "");
  return Parts;
}

class FlagReader {
public:
  FlagReader(ParseJob &Job, const fs::path &Folder, Commas Rule)
      : Job(Job), Folder(fs::absolute(Folder)), Rule(Rule) {}

  void read(const std::vector<std::string> &Words) {
    for (std::size_t I = 0; I < Words.size(); ++I) {
      const StringRef Word = Words[I];
      if (Word == "-Xclang")
        continue;
      if (Word.starts_with("@"))
        readResponseFile(Word.drop_front());
      if (Word.starts_with("-cl-"))
        Job.Flags.push_back(Word.str());
      auto [Found, Value] = match(Word);
      if (!Found)
        continue;
      if (Found->Meaning != Use::Switch && !Value) {
        I += I + 1 < Words.size() && Words[I + 1] == "-Xclang" ? 2 : 1;
        if (I >= Words.size())
          fail<UsageError>("the compiler flag '{}' needs a value", Word.str());
        Value = Words[I];
      }
      Job.Target.ByClang |= Word.starts_with("--cuda-gpu-arch");
      if (isList(*Found, Value.value_or("")))
        for (const std::string &Part : splitAsNvcc(*Value))
          apply(*Found, Part);
      else
        apply(*Found, Value.value_or(""));
    }
  }

private:
  std::string absolute(StringRef Path) const {
    return (Folder / Path.str()).lexically_normal();
  }

  bool isList(const Option &O, StringRef Value) const {
    const bool IsPath = llvm::is_contained(
        {Use::Folder, Use::SystemFolder, Use::ForcedInclude}, O.Meaning);
    if (O.Meaning == Use::ResponseFile)
      return true;
    if (InHostFlags || Rule == Commas::AreText ||
        (!IsPath && O.Meaning != Use::Macro))
      return false;
    if (Rule == Commas::Separate || Value.contains("\\,"))
      return true;
    static const llvm::Regex Macros(
        "^([[:alnum:]_]+,)*[[:alnum:]_]+(=[^,({]*(,[[:alnum:]_]+=[^,]*)*)?$");
    return Value.contains(',') &&
           (IsPath ? !fs::exists(absolute(Value)) : Macros.match(Value));
  }

  void readResponseFile(StringRef Name) {
    if (++Depth > MaxResponseDepth)
      fail("response files nest more than {} deep at '{}'", MaxResponseDepth,
           Name.str());
    read(splitWords(readFile(absolute(Name))));
    --Depth;
  }

  void addArchitecture(StringRef Value) {
    static const llvm::Regex Name("(sm|compute)_([0-9]+[af]?)|gfx[0-9a-f]+");
    llvm::SmallVector<StringRef> Parts;
    if (!Name.match(Value, &Parts))
      return;
    const std::string Architecture =
        Parts[2].empty() ? Parts[0].str() : "sm_" + Parts[2].str();
    // A variant is built for its device, and needs only the suffix.
    if (!Parts[2].empty() && llvm::isAlpha(Architecture.back()))
      Job.Flags.push_back("-arch=" + Architecture);
    Job.Architectures.push_back(Architecture);
  }

  void apply(const Option &O, StringRef Value) {
    const std::string Name = O.Names.front().str();
    // Of the host compiler's flags, only the preprocessor's reach a kernel.
    if (InHostFlags && (O.Meaning == Use::Switch || O.Meaning == Use::Setting))
      return;
    switch (O.Meaning) {
    case Use::Switch:
      Job.Flags.push_back(Name);
      break;
    case Use::Setting:
      Job.Flags.push_back(Name + "=" + Value.str());
      break;
    case Use::Macro:
      Job.Flags.push_back(Name + Value.str());
      break;
    case Use::SystemFolder:
      Job.SystemFolders.push_back(absolute(Value));
      break;
    case Use::LastFolder:
      Job.LastFolders.push_back(absolute(Value));
      break;
    case Use::Folder:
      Job.Flags.push_back("-I" + absolute(Value));
      break;
    case Use::ForcedInclude:
      Job.ForcedIncludes.push_back(fs::exists(absolute(Value)) ? absolute(Value)
                                                               : Value.str());
      break;
    case Use::Standard:
      if (Value.consume_front("gnu++") || Value.consume_front("c++"))
        Job.Flags.push_back("-std=c++" + Value.str());
      break;
    case Use::Architecture:
      addArchitecture(Value);
      break;
    case Use::Dialect:
      if (!Job.Dialect && (Value == "cu" || Value == "cuda" || Value == "hip"))
        Job.Dialect = Value == "hip" ? Language::HIP : Language::CUDA;
      break;
    case Use::ResponseFile:
      readResponseFile(Value);
      break;
    case Use::HostFlags:
      InHostFlags = true;
      read(splitWords(llvm::join(splitAsNvcc(Value), " ")));
      InHostFlags = false;
      break;
    case Use::Ignored:
      break;
    }
  }

  ParseJob &Job;
  fs::path Folder;
  Commas Rule;
  int Depth = 0;
  bool InHostFlags = false;
};

/// The file of a build whose flags suit Header best.
std::string nearestSource(std::vector<std::string> Files, StringRef Header) {
  std::ranges::sort(Files);
  const auto Best = std::ranges::max_element(Files, {}, [&](StringRef File) {
    return std::pair(File.ends_with(".cu") || File.ends_with(".hip"),
                     std::ranges::mismatch(File, Header).in1 - File.begin());
  });
  return Best == Files.end() ? Header.str() : *Best;
}

/// Build tools add keys of their own to a command, which Clang would refuse.
void dropUnknownKeys(llvm::json::Value &Database) {
  llvm::json::Array *Commands = Database.getAsArray();
  if (!Commands)
    return;
  for (llvm::json::Value &Entry : *Commands)
    if (const llvm::json::Object *Given = Entry.getAsObject()) {
      llvm::json::Object Known;
      for (const char *Key : {"directory", "file", "command", "arguments"})
        if (const llvm::json::Value *Member = Given->get(Key))
          Known[Key] = *Member;
      Entry = std::move(Known);
    }
}

} // namespace

void addFlags(ParseJob &Job, const std::vector<std::string> &Words,
              const fs::path &Folder, Commas Rule) {
  FlagReader(Job, Folder, Rule).read(Words);
}

void addBuildFlags(ParseJob &Job, const fs::path &BuildDirectory) {
  using namespace clang::tooling;
  const fs::path Path = fs::is_regular_file(BuildDirectory)
                            ? BuildDirectory
                            : BuildDirectory / "compile_commands.json";
  if (!fs::exists(Path))
    fail("there is no compile_commands.json in '{}'; CMake writes one with "
         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
         BuildDirectory.string());
  std::string Problem;
  llvm::Expected<llvm::json::Value> Parsed = llvm::json::parse(readFile(Path));
  if (!Parsed)
    fail("'{}' is not JSON: {}", Path.string(), toString(Parsed.takeError()));
  dropUnknownKeys(*Parsed);
  const std::string Text = llvm::formatv("{0}", *Parsed);
  const auto Database = JSONCompilationDatabase::loadFromBuffer(
      Text, Problem, JSONCommandLineSyntax::Gnu);
  if (!Database)
    fail("'{}' is no compilation database: {}", Path.string(), Problem);

  const fs::path File = fs::absolute(Job.Path).lexically_normal();
  std::vector<CompileCommand> Commands =
      Database->getCompileCommands(File.string());
  if (Commands.empty() &&
      File.extension().string().find('h') != StringRef::npos &&
      File.extension() != ".hip")
    Commands = Database->getCompileCommands(
        nearestSource(Database->getAllFiles(), File.string()));
  if (Commands.empty())
    fail("'{}' has no command for '{}'; give its flags after '--' in place of "
         "-p",
         Path.string(), Job.Path);

  const CompileCommand &Command = Commands.front();
  // A launcher such as ccache may come before the compiler.
  const auto Runs = [&](StringRef Compiler) {
    return llvm::any_of(
        llvm::ArrayRef(Command.CommandLine).take_front(2), [&](StringRef Word) {
          return llvm::sys::path::filename(Word).starts_with(Compiler);
        });
  };
  // A build may compile a .cu or a .cpp file as HIP.
  if (!Job.Dialect && Runs("hipcc"))
    Job.Dialect = Language::HIP;
  Job.Target.ByClang |= Runs("clang");
  addFlags(Job, Command.CommandLine, Path.parent_path() / Command.Directory,
           Runs("nvcc") ? Commas::Separate : Commas::AreText);
}

} // namespace pragmatune

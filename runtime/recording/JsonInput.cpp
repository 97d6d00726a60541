#include "runtime/recording/JsonInput.h"

#include "runtime/support/Error.h"

#include <cstring>
#include <istream>
#include <span>

namespace pragmatune {
namespace {

/// A million configurations with their samples take about half of this.
constexpr std::size_t MaxBytes = std::size_t(2) << 30;
constexpr std::size_t MaxHeldBytes = 16 << 20;
constexpr int MaxDepth = 64;

[[noreturn]] void failTooLarge() {
  fail("it holds more than {} GiB", MaxBytes >> 30);
}

} // namespace

JsonInput::JsonInput(const std::filesystem::path &Path)
    : File(gzopen(Path.c_str(), "rbe"), gzclose), Chunk(1 << 16) {
  if (!File)
    fail("{}", std::strerror(errno));
  if (!is_regular_file(Path))
    return;
  // Unpacking alone is many times quicker than parsing up to the limit.
  if (gzdirect(File.get()) ? file_size(Path) > MaxBytes
                           : gzseek(File.get(), MaxBytes, SEEK_SET) >= 0 &&
                                 gzgetc(File.get()) >= 0)
    failTooLarge();
  gzclearerr(File.get());
  if (gzrewind(File.get()) != 0)
    fail("{}", std::strerror(errno));
}

/// Python writes NaN and Infinity, which JSON lacks. Each becomes 0, which is
/// no valid time either.
void JsonInput::replaceNonFinite(char &C) {
  if (Quoted) {
    Quoted = Escaped || C != '"';
    Escaped = !Escaped && C == '\\';
  } else if (!Word.empty()) {
    C = C == Word[0] ? ' ' : '?';
    Word.remove_prefix(1);
  } else if (C == 'N' || C == 'I') {
    Word = C == 'N' ? "aN" : "nfinity";
    C = '0';
  } else if (C == '\0') {
    // The parser would take it for the end.
    C = '?';
  } else {
    Quoted = C == '"';
  }
}

/// zlib passes a file that is not gzipped through, and of one that is cut off
/// gives as much as there is.
JsonInput::int_type JsonInput::underflow() {
  const int Count = gzread(File.get(), Chunk.data(), Chunk.size());
  if (Count < 0) {
    int Code = Z_OK;
    gzerror(File.get(), &Code);
    fail("{}",
         Code == Z_ERRNO ? std::strerror(errno) : "its gzip data is damaged");
  }
  Total += Count;
  if (Total > MaxBytes)
    failTooLarge();
  if (Total - Released > MaxHeldBytes)
    fail("its header or one of its results takes more than {} MiB",
         MaxHeldBytes >> 20);
  for (char &C : std::span(Chunk).first(Count))
    replaceNonFinite(C);
  setg(Chunk.data(), Chunk.data(), Chunk.data() + Count);
  return Count ? traits_type::to_int_type(Chunk[0]) : traits_type::eof();
}

std::optional<Json> JsonInput::parse(const Json::parser_callback_t &Filter) {
  if (sgetc() == traits_type::eof())
    fail("it is empty");
  std::istream Stream(this);
  try {
    return Json::parse(Stream,
                       [&](int Depth, Json::parse_event_t What, Json &Parsed) {
                         if (Depth > MaxDepth)
                           fail("it is nested more than {} deep", MaxDepth);
                         return !Filter || Filter(Depth, What, Parsed);
                       });
  } catch (const Json::parse_error &E) {
    if (E.byte > Total)
      return std::nullopt;
    // The library quotes the text before the mistake, which may be anything.
    const std::string_view Cause = E.what();
    const std::size_t Start = Cause.find("at line");
    fail("its JSON is damaged {}",
         Cause.substr(Start, Cause.find("; last read") - Start));
  } catch (const Json::out_of_range &) {
    fail("it has a number that is too large, before byte {}",
         Total - (egptr() - gptr()));
  }
}

const Json &member(const Json &Object, std::string_view Key) {
  static const Json Null;
  const auto Found = Object.find(Key);
  return Found == Object.end() ? Null : *Found;
}

std::string textOf(const Json &J) {
  return J.is_string() ? J.get<std::string>() : "";
}

} // namespace pragmatune

#ifndef PRAGMATUNE_TEST_UNIT_PRAGMAS_SOURCEFOLDER_H
#define PRAGMATUNE_TEST_UNIT_PRAGMAS_SOURCEFOLDER_H

#include "pragmas/parse/ParseJob.h"
#include "runtime/support/Error.h"
#include "runtime/support/Files.h"

#include <gmock/gmock.h>

namespace pragmatune {

/// A test with a folder of source files.
class SourceFolder : public testing::Test {
protected:
  std::string path(const std::string &Name) const {
    return std::filesystem::canonical(Folder.path()) / Name;
  }

  std::string write(const std::string &Name, const std::string &Text) const {
    createDirectories(std::filesystem::path(path(Name)).parent_path());
    replaceFile(path(Name), Text);
    return path(Name);
  }

private:
  TemporaryDirectory Folder;
};

inline auto failsWith(const std::string &Message) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(Message));
}

} // namespace pragmatune

#endif

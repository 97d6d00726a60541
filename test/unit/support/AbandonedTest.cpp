// What a killed run leaves behind is cleared away, and nothing else is.

#include "runtime/support/Files.h"
#include "runtime/support/LinkLock.h"
#include "runtime/support/Process.h"
#include "runtime/support/ProcessIdentity.h"
#include "test/unit/Errors.h"

#include <thread>
#include <unistd.h>

using namespace pragmatune;
using namespace std::chrono_literals;

namespace {

namespace fs = std::filesystem;

class AbandonedTest : public testing::Test {
protected:
  /// Runs Work in a process that ends without any destructor.
  static void inKilledProcess(const std::function<void()> &Work) {
    const pid_t Child = fork();
    if (Child == 0)
      Work();
    waitForProcess(Child);
  }

  fs::path abandonedFolder() const {
    inKilledProcess([&] {
      setenv("TMPDIR", Base.c_str(), 1);
      const TemporaryDirectory Left;
      replaceFile(Left.path() / "file", "bytes");
      replaceFile(Base / "name", Left.path());
      _exit(0);
    });
    return readFile(Base / "name");
  }

  TemporaryDirectory Folder;
  fs::path Base = Folder.path(), Lock = Base / "lock";
};

TEST_F(AbandonedTest, AKilledRunsFolderIsRemoved) {
  const fs::path Left = abandonedFolder();
  ASSERT_TRUE(exists(Left / "file"));
  removeAbandonedTemporaries(Base);
  EXPECT_FALSE(exists(Left));
}

TEST_F(AbandonedTest, OtherFoldersStay) {
  const fs::path Left = abandonedFolder();
  const std::string Ended = read_symlink(Left / ".owner");
  const auto Make = [&](const char *Name, const std::string &Owner) {
    createDirectories(Base / Name);
    fs::create_symlink(Owner, Base / Name / ".owner");
  };
  Make("pragmatune-live", processIdentity());
  Make("pragmatune-remote", "another-" + Ended);
  Make("unrelated", Ended);
  createDirectories(Base / "pragmatune-checkout");
  fs::create_symlink("unrelated", Base / "pragmatune-link");
  const bool IsAnothers = chown(Left.c_str(), geteuid() + 1, -1) == 0;

  removeAbandonedTemporaries(Base);
  for (const char *Name : {"pragmatune-live", "pragmatune-remote", "unrelated",
                           "pragmatune-checkout", "pragmatune-link"})
    EXPECT_TRUE(exists(Base / Name)) << Name;
  EXPECT_EQ(exists(Left), IsAnothers);
}

TEST_F(AbandonedTest, AKilledRunsLockIsBroken) {
  inKilledProcess([&] {
    const LinkLock Held(Lock, 0ms);
    _exit(0);
  });
  ASSERT_TRUE(is_symlink(Lock));
  EXPECT_NO_THROW(LinkLock(Lock, 1s));
  EXPECT_FALSE(is_symlink(Lock));
}

TEST_F(AbandonedTest, ALiveLockHoldsOthersOffButNotItsOwner) {
  const LinkLock Held(Lock, 0ms);
  EXPECT_NO_THROW(LinkLock(Lock, 0ms));
  std::thread([&] {
    EXPECT_THAT([&] { const LinkLock Other(Lock, 10ms); },
                failsWith("is held by"));
  }).join();
}

} // namespace

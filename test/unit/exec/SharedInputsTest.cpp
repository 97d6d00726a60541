#include "runtime/runner/SharedInputs.h"

#include "runtime/exec/WorkerProcess.h"
#include "runtime/measure/Fill.h"

#include <gtest/gtest.h>

#include <unistd.h>

using namespace pragmatune;

namespace {

class SharedInputs : public testing::Test {
protected:
  static constexpr std::size_t Count = 3'000'001;

  ArgumentShape shapeOf(const Argument &A, std::size_t Elements = Count) const {
    return {&A, &Float, Elements, &Float, Elements};
  }
  Bytes fetch(const ArgumentShape &Shape) const {
    return findOrMakeContents(Path, {&Shape, 1}).copy();
  }

  const Descriptor File = createMemoryFile();
  const std::string Path = fmt::format("/proc/self/fd/{}", File.get());
  const ElementType Float{"float", 4, {{.Kind = Scalar::Float}}};
  const Argument X{"x", Passing::Buffer},
      Y{.Name = "y", .How = Passing::Buffer, .Fill = {"i % 5"}};
};

TEST_F(SharedInputs, EachIsStoredOnce) {
  const ArgumentShape All[] = {shapeOf(X), shapeOf(Y), shapeOf(X, Count - 1)};
  for (const ArgumentShape &Each : All)
    EXPECT_TRUE(fetch(Each) == initialContents(Each));
  const std::uintmax_t Size = std::filesystem::file_size(Path);
  EXPECT_GT(Size, 3 * Count * Float.Size);
  for (const ArgumentShape &Each : All)
    EXPECT_TRUE(fetch(Each) == initialContents(Each));
  EXPECT_EQ(std::filesystem::file_size(Path), Size);
}

TEST_F(SharedInputs, WhatAKilledWorkerLeftIsOverwritten) {
  const std::string Remains(20 << 20, 'x');
  ASSERT_EQ(pwrite(File.get(), Remains.data(), Remains.size(), 64 << 10),
            static_cast<ssize_t>(Remains.size()));
  for (const Argument *Each : {&X, &Y, &X, &Y})
    EXPECT_TRUE(fetch(shapeOf(*Each)) == initialContents(shapeOf(*Each)));
}

TEST_F(SharedInputs, PoisonTakesNoRoom) {
  const Argument Out{"z", Passing::Buffer, Role::Out};
  EXPECT_TRUE(fetch(shapeOf(Out)) == poisoned(shapeOf(Out)));
  EXPECT_EQ(std::filesystem::file_size(Path), 0U);
}

} // namespace

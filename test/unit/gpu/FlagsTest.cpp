#include "runtime/backend/gpu/Flags.h"

#include <gmock/gmock.h>

namespace pragmatune {
namespace {

using testing::ElementsAre;

TEST(GpuFlags, NvccFlagsReachEachCompiler) {
  const std::vector<std::string> Flags = {"-DA=1,2",
                                          "-I/my dir",
                                          "-std=c++14",
                                          "-std=c++20",
                                          "--use_fast_math",
                                          "-maxrregcount=40",
                                          "--ptxas-options=-dlcm=cg,-O2",
                                          "-arch=sm_90a"};
  EXPECT_THAT(translateFlags(Flags, FlagStyle::Nvrtc),
              ElementsAre("-DA=1,2", "-I/my dir", "-std=c++20",
                          "--use_fast_math", "--maxrregcount=40",
                          "--ptxas-options=-dlcm=cg", "--ptxas-options=-O2"));
  EXPECT_THAT(
      translateFlags(Flags, FlagStyle::Nvcc),
      ElementsAre("-DA=1\\,2", "-I/my dir", "-std=c++20", "--use_fast_math"));
  EXPECT_THAT(translateFlags(Flags, FlagStyle::Ptxas),
              ElementsAre("--maxrregcount=40", "-dlcm=cg", "-O2"));
  EXPECT_THAT(translateFlags(Flags, FlagStyle::ClangHip),
              ElementsAre("-DA=1,2", "-I/my dir", "-std=c++20", "-ffast-math"));
}

TEST(GpuFlags, ClangFlagsReachEachCompiler) {
  const std::vector<std::string> Flags = {"-std=c++2a", "-ffast-math",
                                          "-ffast-math", "-munsafe-fp-atomics",
                                          "-ffp-contract=off"};
  EXPECT_THAT(translateFlags(Flags, FlagStyle::Nvrtc),
              ElementsAre("-std=c++20", "--use_fast_math", "--fmad=false"));
  EXPECT_THAT(translateFlags(Flags, FlagStyle::ClangHip),
              ElementsAre("-std=c++2a", "-ffast-math", "-ffast-math",
                          "-munsafe-fp-atomics", "-ffp-contract=off"));
}

TEST(GpuFlags, OnlyThisArchitecturesSuffixCounts) {
  const std::vector<std::string> Flags = {"-arch=sm_90a", "-arch=sm_100f",
                                          "-I/sm_120a"};
  EXPECT_EQ(architectureSuffix(Flags, "sm_90"), "a");
  EXPECT_EQ(architectureSuffix(Flags, "sm_100"), "f");
  EXPECT_EQ(architectureSuffix(Flags, "sm_120"), "");
}

} // namespace
} // namespace pragmatune

#include "runtime/cluster/MessageSerialization.h"

#include <gtest/gtest.h>

namespace pragmatune {
namespace {

template <typename T> class WireTest : public testing::Test {};
using Sent =
    testing::Types<Parameter, Restriction, Metric, Source, Field, ElementType,
                   Argument, InputFile, Reference, Launch, FileDigest, Plan,
                   DeviceInfo, Resources, Estimate, Measurement, Assignment,
                   Request, Reply, MessageTag, DeviceSlot, KnownTimes,
                   ProblemSetup, Completion, DeviceRequest, DeviceReply>;
TYPED_TEST_SUITE(WireTest, Sent);

TYPED_TEST(WireTest, HasEveryMember) {
#if __has_builtin(__builtin_structured_binding_size)
  EXPECT_EQ(nlohmann::json(TypeParam()).size(),
            __builtin_structured_binding_size(TypeParam));
#else
  GTEST_SKIP() << "this compiler cannot count members";
#endif
}

TEST(Wire, ARequestComesBackWhole) {
  const std::string Bytes("\xff\0\xe9", 3);
  DeviceRequest Out{
      .What = DeviceRequest::Select,
      .Tag = {3, 7},
      .Setup = ProblemSetup{.Timeout = 1.5},
      .Files = {{"a.npy", Bytes}},
      .Values = {{"A", 1}, {"B", 1.0}, {"C", true}, {"T", "half"}}};
  Out.Setup->Work.Kernels.Launches = {{.Arguments = {{.SameAs = "x"}}}};
  const DeviceRequest In = decodeDeviceRequest(encode(Out));
  EXPECT_EQ(In.Values, Out.Values);
  EXPECT_EQ(In.Files.at("a.npy"), Bytes);
  EXPECT_EQ(In.Setup->Work.Kernels.Launches.at(0).Arguments.at(0).SameAs, "x");
  EXPECT_EQ(encode(In), encode(Out));
}

} // namespace
} // namespace pragmatune

#include "runtime/backend/opencl/Join.h"

#include <gmock/gmock.h>

#include <sstream>

using namespace pragmatune;
using testing::ElementsAre;

namespace {

std::vector<std::string> renamed(std::string_view Text) {
  std::istringstream Lines(isolated(Text, "_7").value_or(""));
  std::vector<std::string> Names;
  for (std::string Line; std::getline(Lines, Line);)
    if (Line.starts_with("#define") && Line.ends_with("_7"))
      Names.push_back(Line.substr(8, Line.rfind(' ') - 8));
  return Names;
}

TEST(Join, RenamesWhatTheFileDeclares) {
  EXPECT_THAT(renamed(R"(
    typedef struct Tag { float x, y; } Pair;
    enum { First = 1, Second };
    __constant float Table[2] = {sin(1.f), 2}, Other = cos(Table[0]);
    float helper(float v) { float local_one = exp(v); return local_one; }
    __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(int n) {}
  )"),
              ElementsAre("First", "Other", "Pair", "Second", "Table", "Tag",
                          "helper", "k"));
}

TEST(Join, ReadsNoNameInACommentOrAString) {
  EXPECT_THAT(renamed("// a( \\\r\n b(\r\n/* c( \n */ void k() { "
                      "printf(\"\\\"} d(\", '}'); e(); }\r\n"),
              ElementsAre("k"));
}

TEST(Join, EndsEachMacroWithTheText) {
  EXPECT_EQ(isolated("#define A 1 // \\", "_7"),
            "#pragma push_macro(\"A\")\n#define A 1 // \\\n\n"
            "#pragma pop_macro(\"A\")\n");
}

TEST(Join, RefusesWhatItCouldChange) {
  for (const char *Text :
       {"#include \"a.h\"\n", "#pragma OPENCL FP_CONTRACT OFF\n",
        "int a = __COUNTER__;", "_Pragma(\"pack(1)\")",
        "float __attribute__((overloadable)) sin(int);",
        "void f();\n#ifdef f\n#endif\n", "void f();\n#define HAS defined(f)\n"})
    EXPECT_FALSE(isolated(Text, "_7")) << Text;
  EXPECT_TRUE(isolated("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                       "void k() {\n#pragma unroll\nfor (;;);\n}",
                       "_7"));
}

} // namespace

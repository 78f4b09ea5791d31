#include "routes/print/helpers.h"

#include "gtest/gtest.h"

namespace warpsmith::routes {
namespace {

constexpr std::string_view kHelperFile = R"(// About the file.

#include <a>  // Needed by: a1 a2
#include <b>  // Always needed.

// Why it is here. Needed by: f(
// What it does.
int f() { return a2; }


# Needed by: g(
def g():

    f()
)";

TEST(Helpers, AreJustThoseThatTheCodeNeeds) {
  EXPECT_EQ(HelpersOf("", kHelperFile), "#include <b>\n");
  EXPECT_EQ(HelpersOf("a1", kHelperFile), "#include <a>\n#include <b>\n");
}

TEST(Helpers, BringThoseThatTheyUseAndKeepTheirLayout) {
  EXPECT_EQ(HelpersOf("g()", kHelperFile),
            "#include <a>\n#include <b>\n\n// What it does.\nint f() { return a2; }\n\n\ndef "
            "g():\n\n    f()\n");
}

}  // namespace
}  // namespace warpsmith::routes

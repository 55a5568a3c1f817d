#include "core/settings.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "core/text.h"

namespace halocline {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Settings example() {
  return Settings({Setting::integer("trees", 10, 1, 100, ""), Setting::real("rate", 0.5, 0, 1, ""),
                   Setting::choice("solver", "fast", {"fast", "exact"}, "")});
}

TEST(Settings, AssignmentsReplaceDefaults) {
  Settings settings = example();
  settings.assign("trees = 1e2");
  settings.assign("solver=Exact");
  EXPECT_EQ(settings.integer("trees"), 100);
  EXPECT_EQ(settings.real("rate"), 0.5);
  EXPECT_EQ(settings.text("solver"), "exact");
}

TEST(Settings, ABadAssignmentSaysWhatIsAllowed) {
  EXPECT_THAT([] { example().assign("tres=5"); }, ThrowsMessage<Error>(HasSubstr("did you mean 'trees'")));
  EXPECT_THAT([] { example().assign("trees=2.5"); }, ThrowsMessage<Error>(HasSubstr("whole number from 1 to 100")));
  EXPECT_THAT([] { example().assign("rate=nan"); }, ThrowsMessage<Error>(HasSubstr("from 0 to 1")));
  EXPECT_THAT([] { example().assign("solver=0"); }, ThrowsMessage<Error>(HasSubstr("fast or exact")));
}

TEST(Sizes, AreReadInPowersOf1024) {
  EXPECT_EQ(parse_bytes("300M"), Index{300} << 20);
  EXPECT_EQ(parse_bytes("1.5 GiB"), Index{3} << 29);
  EXPECT_EQ(parse_bytes(format_bytes((Index{5} << 20) + 1)), Index{6} << 20);
  for (const char* text : {"300", "-1G", "G", "1Gx"}) EXPECT_THROW(parse_bytes(text), Error) << text;
}

}  // namespace
}  // namespace halocline

#include "cluster/seal.hpp"

#include <gtest/gtest.h>

namespace watchword::cluster {
namespace {

TEST(Seal, HoldsForOneKeyErrandBodyAndMinute) {
  const UtcTime now = utc_now();
  const access::Rights rights{access::Role::viewer, access::CameraSet()};
  const Errand errand{"node", "POST", "/move", digest_of_body(R"({"pan": 1})")};
  const std::string seal = make_seal("key", errand, rights, now);
  EXPECT_EQ(open_seal("key", errand, seal, now), rights);
  EXPECT_FALSE(open_seal("other", errand, seal, now));
  EXPECT_FALSE(open_seal("key", errand, seal, now + std::chrono::minutes(2)));
  for (const auto part : {&Errand::node, &Errand::method, &Errand::target, &Errand::body_digest}) {
    Errand changed = errand;
    (changed.*part).clear();
    EXPECT_FALSE(open_seal("key", changed, seal, now));
  }
}

TEST(NodeIdentity, HasOneKeyForEachSecret) {
  const auto pin = [](const char* secret) { return pin_of(NodeIdentity::from_secret(secret).key.get()); };
  EXPECT_EQ(pin("one"), pin("one"));
  EXPECT_NE(pin("one"), pin("other"));
}

}  // namespace
}  // namespace watchword::cluster

#include "cluster/signature.hpp"

#include <gtest/gtest.h>

namespace watchword::cluster {
namespace {

TEST(Signature, HoldsForOneKeyErrandBodyAndMinute) {
  const UtcTime now = utc_now();
  const access::Rights rights{access::Role::viewer, access::CameraSet()};
  const NodeRequest node_request{"node", "POST", "/move", digest_of_body(R"({"pan": 1})")};
  const std::string signature = sign("key", node_request, rights, now);
  EXPECT_EQ(check_signature("key", node_request, signature, now), rights);
  EXPECT_FALSE(check_signature("other", node_request, signature, now));
  EXPECT_FALSE(check_signature("key", node_request, signature, now + std::chrono::minutes(2)));
  for (const auto part : {&NodeRequest::node, &NodeRequest::method, &NodeRequest::target, &NodeRequest::body_digest}) {
    NodeRequest changed = node_request;
    (changed.*part).clear();
    EXPECT_FALSE(check_signature("key", changed, signature, now));
  }
}

TEST(NodeIdentity, HasOneKeyForEachSecret) {
  const auto pin = [](const char* secret) { return pin_of(NodeIdentity::from_secret(secret).key.get()); };
  EXPECT_EQ(pin("one"), pin("one"));
  EXPECT_NE(pin("one"), pin("other"));
}

}  // namespace
}  // namespace watchword::cluster

#include <thread>

#include "store/batches.hpp"
#include "store/test_contract.hpp"

namespace watchword::store {
namespace {

TEST_P(Contract, AMessageIsAddedOnceAndLeasedToOneSender) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "門'", 1, at(0));
  add_messages(outbox, "門'", 1, at(0));
  const auto claim = [&](int now) { return outbox.claim("門'", false, at(now), at(now + 100)).value(); };
  const Delivery crashed = claim(0).value();
  EXPECT_FALSE(claim(99));
  const Delivery second = claim(100).value();
  EXPECT_EQ(std::tie(second.message, second.payload, second.attempts), std::tuple(crashed.message, "0", 2));

  ASSERT_TRUE(outbox.mark_failed(crashed, "too late", at(101), std::nullopt));
  ASSERT_TRUE(outbox.mark_failed(second, "refused", at(102), at(500)));
  EXPECT_THAT(outbox.records({"門'"}).value().at("門'"), FieldsAre(1, "refused", std::nullopt));
  EXPECT_TRUE(outbox.due(at(499)).value().empty());
  EXPECT_THAT(outbox.due(at(500)).value(), ElementsAre(FieldsAre("門'", false)));
  EXPECT_FALSE(outbox.claim("門'", true, at(500), at(600)).value());

  ASSERT_TRUE(outbox.mark_delivered(claim(500).value(), at(501)));
  EXPECT_THAT(outbox.records({"門'"}).value().at("門'"), FieldsAre(0, "", at(501)));
  EXPECT_FALSE(claim(9999));
}

TEST_P(Contract, SendersSideBySideNeverShareAMessage) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "home", 60, at(0));
  std::atomic<int> claims = 0;
  {
    std::array<std::jthread, 3> senders;
    for (std::jthread& sender : senders) {
      sender = std::jthread([&] {
        while (outbox.claim("home", false, at(0), at(100)).value()) ++claims;
      });
    }
  }
  EXPECT_EQ(claims, 60);
  EXPECT_THAT(outbox.recent(99).value(), ::testing::Each(::testing::Field(&Delivery::attempts, 1)));
}

TEST_P(Contract, TheOutboxIsBoundedForEachWebhook) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "old", 1, at(0));
  add_messages(outbox, "quiet", 2, at(900));
  add_messages(outbox, "dead", 9, at(900));
  const OutboxLimits limits{.pending = 3, .pending_age = 500ms, .finished = 4};
  EXPECT_THAT(outbox.trim(limits, at(1000)).value(), FieldsAre(1, 6));
  EXPECT_EQ(outbox.recent(99).value().size(), 2 + 3 + 4);
  EXPECT_EQ(outbox.claim("dead", false, at(1000), at(2000)).value()->payload, "6");
  EXPECT_EQ(outbox.abandon("quiet", "removed").value(), 2);

  const std::vector<WebhookMessage> messages{{"a", "1", "{}"},
                                             {"a", "2", std::string(WebhookMessage::max_payload_bytes + 1, ' ')}};
  EXPECT_EQ(outbox.add(messages, at(0)).error().fault, Fault::too_large);
  EXPECT_EQ(outbox.records({"a"}).value().at("a").pending, 0);
}

TEST_P(Contract, OnlyTheLastClaimEndsABatchJob) {
  const auto database = open();
  Batches jobs(*database, {.unfinished = 2, .bytes = 10});
  ASSERT_TRUE(jobs.add_piece("sound", 0, std::string("a\0b", 3)));
  EXPECT_FALSE(jobs.claim("a", 1h).value());
  ASSERT_TRUE(jobs.submit({.id = "job", .sound = "sound"}));
  EXPECT_EQ(jobs.add_piece("large", 0, "12345678").error().fault, Fault::overloaded);

  Batch late = jobs.claim("a", -1s).value().value();
  Batch last = jobs.claim("b", 1h).value().value();
  EXPECT_FALSE(jobs.claim("c", 1h).value());
  EXPECT_FALSE(jobs.sweep().value());
  EXPECT_EQ(jobs.piece(last, 0).value(), std::string("a\0b", 3));
  late.state = last.state = "completed";
  late.outcome = "late";
  last.outcome = "last";
  EXPECT_FALSE(jobs.renew(late, 1h).value());
  EXPECT_FALSE(jobs.finish(late, WebhookMessage{"hook", "late"}).value());
  EXPECT_TRUE(jobs.finish(last, WebhookMessage{"hook", "last"}).value());
  EXPECT_FALSE(jobs.finish(last, WebhookMessage{"hook", "again"}).value());
  EXPECT_EQ(jobs.find("job").value().outcome, "last");
  EXPECT_EQ(Outbox(*database).recent(9).value().size(), 1);
  EXPECT_FALSE(jobs.sweep().value());
  EXPECT_EQ(jobs.piece(last, 0).error().fault, Fault::not_found);
  EXPECT_FALSE(Batches(*database, {.finished = 0}).sweep().value());
  EXPECT_FALSE(jobs.find("job"));
}

TEST_P(Contract, AClaimOfAKilledRunIsReleasedAndAFaultLastsUntilASuccess) {
  const auto database = open();
  Outbox outbox(*database);
  add_messages(outbox, "home", 2, at(0));
  ASSERT_TRUE(outbox.mark_failed(*outbox.claim("home", false, at(0), at(100)).value(), "refused", at(1), at(500)));
  const Delivery killed = *outbox.claim("home", false, at(1), at(100)).value();
  ASSERT_TRUE(outbox.release_claims(at(2)));
  EXPECT_EQ(outbox.claim("home", false, at(2), at(100)).value().value().message, killed.message);
  EXPECT_FALSE(outbox.claim("home", false, at(2), at(100)).value());
  EXPECT_THAT(outbox.faults().value(), ElementsAre(FieldsAre("home", "refused")));

  ASSERT_TRUE(outbox.note_test("home", "") && outbox.hasten("home", at(3)));
  EXPECT_TRUE(outbox.faults().value().empty());
  EXPECT_NE(outbox.claim("home", false, at(3), at(100)).value().value().message, killed.message);
  EXPECT_FALSE(outbox.claim("home", false, at(3), at(100)).value());
}

}  // namespace
}  // namespace watchword::store

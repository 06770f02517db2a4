#include "alerts/mqtt/publish_queue.hpp"

#include <gmock/gmock.h>

#include <random>

namespace watchword::alerts {
namespace {

struct MailboxTest : ::testing::Test {
  std::shared_ptr<sched::Ledger> ledger = std::make_shared<sched::Ledger>();
  PublishQueue queue{ledger};
  std::vector<PublishQueue::Message> sent;

  void flush(MonoTime now = mono_now()) {
    queue.flush(
        [&](const PublishQueue::Message& message) {
          sent.push_back(message);
          return static_cast<int>(sent.size());
        },
        now);
  }

  void drain() {
    for (std::size_t done = 0; !queue.empty(); flush()) {
      while (done < sent.size()) queue.acknowledge(static_cast<int>(++done));
    }
  }
};

TEST_F(MailboxTest, TheOldestNewsMakesRoomAndLateNewsIsNotSent) {
  const MonoTime start = mono_now();
  for (std::size_t count = 0; count < PublishQueue::most_news + 7; ++count)
    queue.announce("t", std::to_string(count), start);
  flush(start);
  EXPECT_EQ(sent.size(), PublishQueue::most_unacknowledged);
  EXPECT_EQ(sent.front().payload, "7");
  queue.connection_lost();
  flush(start + 2 * PublishQueue::oldest_news);
  EXPECT_TRUE(queue.empty());
  EXPECT_EQ(ledger->snapshot().counts.evicted, 7);
  EXPECT_EQ(ledger->snapshot().counts.expired, PublishQueue::most_news);
}

TEST_F(MailboxTest, APictureThatMayHaveBrokenTheConnectionIsNotRepeated) {
  queue.own({"picture", "count"});
  queue.set_state("picture", std::string(PublishQueue::largest_repeated + 1, 'x'));
  queue.set_state("count", "1");
  flush();
  queue.connection_lost();
  queue.resend_states();
  flush();
  ASSERT_EQ(sent.size(), 3);
  EXPECT_EQ(sent.back().topic, "count");
}

TEST_F(MailboxTest, TheBrokerEndsWithTheNewestOwnedStatesWhateverBreaks) {
  std::mt19937 random(1);
  std::set<std::string> owned;
  std::map<std::string, std::string> wanted;
  for (int step = 0; step < 2000; ++step) {
    const std::string topic = std::to_string(random() % 40);
    const auto action = random() % 10;
    if (action < 2) {
      if (owned.erase(topic) == 0) owned.insert(topic);
      wanted.erase(topic);
      queue.own(owned);
    } else if (action < 8) {
      queue.set_state(topic, std::to_string(step));
      if (owned.contains(topic)) wanted[topic] = std::to_string(step);
    } else {
      action == 8 ? flush() : queue.connection_lost();
    }
    ASSERT_TRUE(ledger->snapshot().counts.balances());
  }
  drain();
  std::map<std::string, std::string> retained;
  for (const PublishQueue::Message& message : sent) retained[message.topic] = message.payload;
  std::erase_if(retained, [](const auto& entry) { return entry.second.empty(); });
  EXPECT_EQ(retained, wanted);
}

}  // namespace
}  // namespace watchword::alerts

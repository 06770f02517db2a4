#include "alerts/mqtt/publish_queue.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>

namespace watchword::alerts {

PublishQueue::PublishQueue(std::shared_ptr<sched::Ledger> ledger)
    : ledger_(std::move(ledger)), signal_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

PublishQueue::~PublishQueue() {
  for (const auto& [id, sent] : sent_) ledger_->finish(sched::Outcome::cancelled, mono_now() - sent.at);
  ledger_->drop(sched::Dropped::cancelled, news_.size() + changed_.size());
  close(signal_);
}

void PublishQueue::announce(std::string topic, std::string payload, MonoTime now, std::function<void()> acknowledged) {
  const std::scoped_lock lock(mutex_);
  add_news({std::move(topic), std::move(payload), false, now, std::move(acknowledged)});
}

void PublishQueue::own(std::set<std::string> topics) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& topic : owned_) {
    if (topics.contains(topic)) continue;
    states_.erase(topic);
    mark(topic);
  }
  owned_ = std::move(topics);
}

void PublishQueue::set_state(const std::string& topic, std::string payload) {
  const std::scoped_lock lock(mutex_);
  if (!owned_.contains(topic) || states_[topic] == payload) return;
  states_[topic] = std::move(payload);
  mark(topic);
}

void PublishQueue::clear_state(const std::string& topic) {
  const std::scoped_lock lock(mutex_);
  states_.erase(topic);
  if (owned_.contains(topic)) mark(topic);
}

void PublishQueue::clear_stray(const std::string& topic) {
  constexpr std::size_t most_strays = 100'000;
  const std::scoped_lock lock(mutex_);
  if (!owned_.contains(topic) && changed_.size() < owned_.size() + most_strays) mark(topic);
}

void PublishQueue::resend_states() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [topic, payload] : states_) {
    if (!changed_topics_.contains(topic)) mark(topic);
  }
}

void PublishQueue::flush(const Publish& publish, MonoTime now) {
  const std::scoped_lock lock(mutex_);
  eventfd_t signals = 0;
  eventfd_read(signal_, &signals);
  while (sent_.size() < most_unacknowledged && !(news_.empty() && changed_.empty())) {
    Message message = take_oldest();
    if (!message.retained && now - message.since > oldest_news) {
      ledger_->drop(sched::Dropped::expired);
      continue;
    }
    ledger_->start(std::max(now, message.since) - message.since);
    const auto id = publish(message);
    if (!id || !sent_.try_emplace(*id, std::move(message), now).second) ledger_->finish(sched::Outcome::failed, {});
  }
}

void PublishQueue::acknowledge(int id) {
  const std::scoped_lock lock(mutex_);
  const auto sent = sent_.extract(id);
  if (!sent) return;
  ledger_->finish(sched::Outcome::completed, mono_now() - sent.mapped().at);
  if (const auto& acknowledged = sent.mapped().message.acknowledged) acknowledged();
}

void PublishQueue::connection_lost() {
  const std::scoped_lock lock(mutex_);
  for (auto& [id, sent] : std::exchange(sent_, {})) {
    ledger_->finish(sched::Outcome::failed, mono_now() - sent.at);
    if (sent.message.payload.size() > largest_repeated) {
      states_.erase(sent.message.topic);
      continue;
    }
    sent.message.retained ? mark(sent.message.topic) : add_news(std::move(sent.message));
  }
}

bool PublishQueue::empty() const {
  const std::scoped_lock lock(mutex_);
  return news_.empty() && changed_.empty() && sent_.empty();
}

void PublishQueue::add_news(Message message) {
  ledger_->accept();
  news_bytes_ += message.payload.size();
  const auto place = std::ranges::upper_bound(news_, message.since, {}, &Message::since);
  news_.insert(place, std::move(message));
  while (news_.size() > most_news || news_bytes_ > most_news_bytes) {
    take_news();
    ledger_->drop(sched::Dropped::evicted);
  }
  eventfd_write(signal_, 1);
}

PublishQueue::Message PublishQueue::take_news() {
  Message message = std::move(news_.front());
  news_.pop_front();
  news_bytes_ -= message.payload.size();
  return message;
}

void PublishQueue::mark(const std::string& topic) {
  ledger_->accept();
  if (!changed_topics_.insert(topic).second) return ledger_->drop(sched::Dropped::replaced);
  changed_.push_back({.topic = topic, .retained = true, .since = mono_now()});
  eventfd_write(signal_, 1);
}

PublishQueue::Message PublishQueue::take_oldest() {
  if (changed_.empty() || (!news_.empty() && news_.front().since < changed_.front().since)) return take_news();
  Message message = std::move(changed_.front());
  changed_.pop_front();
  changed_topics_.erase(message.topic);
  // An empty payload clears the topic.
  if (const auto state = states_.find(message.topic); state != states_.end()) message.payload = state->second;
  return message;
}

}  // namespace watchword::alerts

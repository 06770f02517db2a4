#include "access/accounts.hpp"

#include <algorithm>

#include "access/names.hpp"
#include "base/log.hpp"
#include "store/database.hpp"

namespace watchword::access {
namespace {

const std::string accounts_key = "accounts";

std::shared_ptr<const Accounts::Snapshot> index_keys(AccountList list) {
  auto snapshot = std::make_shared<Accounts::Snapshot>(std::move(list));
  for (const User& user : snapshot->list.users) {
    const auto priority = user.rights.is_owner() ? sched::Priority::critical : sched::Priority::normal;
    const std::string account = name_key(user.name) + (user.id.empty() ? "" : '\n' + user.id);
    for (const Session& session : user.sessions) {
      snapshot->keys[session.hash] = {{user.name, user.rights, priority, 0, session.hash, account}, session.expires};
    }
    for (const Token& token : user.tokens) {
      if (token.minutes_per_month > 0) snapshot->quotas[token.id] = std::chrono::minutes(token.minutes_per_month);
      snapshot->keys[token.hash] = {
          {user.name, user.rights, token.max_priority, token.requests_per_minute, token.hash, account, token.id}};
    }
  }
  for (const Link& link : snapshot->list.all_links()) snapshot->links[link.hash] = link;
  return snapshot;
}

}  // namespace

Result<> Accounts::refresh() {
  const std::scoped_lock lock(change_mutex_);
  return database_.setting(accounts_key).and_then(std::bind_front(&Accounts::adopt, this));
}

Result<> Accounts::change(const Edit& edit) {
  const auto edit_text = [&](const std::string& text) {
    return AccountList::parse(text).and_then([&](AccountList list) {
      return edit(list).transform([&] {
        list.remove_lapsed_links();
        return list.text();
      });
    });
  };
  const std::scoped_lock lock(change_mutex_);
  return database_.update_setting(accounts_key, edit_text).and_then(std::bind_front(&Accounts::adopt, this));
}

Result<> Accounts::revoke_camera(const std::string& id) {
  const auto take_it = [&](AccountList& list) {
    list.remove_camera(id);
    return Result<>();
  };
  return refresh().and_then([&]() -> Result<> {
    if (!snapshot()->list.named_cameras().contains(id)) return {};
    return change(take_it).transform(
        [&] { log::info("the rights and links to the removed camera \"{}\" have ended", id); });
  });
}

std::shared_ptr<const Accounts::Snapshot> Accounts::snapshot() const {
  const std::scoped_lock lock(snapshot_mutex_);
  return snapshot_;
}

void Accounts::on_change(std::function<void()> listener) {
  const std::scoped_lock lock(change_mutex_);
  listener_ = std::move(listener);
}

Result<> Accounts::adopt(const std::string& text) {
  if (text == text_) return {};
  return AccountList::parse(text).transform(index_keys).transform([&](std::shared_ptr<const Snapshot> snapshot) {
    text_ = text;
    {
      const std::scoped_lock lock(snapshot_mutex_);
      snapshot_.swap(snapshot);
    }
    if (listener_) listener_();
  });
}

}  // namespace watchword::access

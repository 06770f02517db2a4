#include <unistd.h>

#include <iostream>

#include "access/accounts.hpp"
#include "access/secrets.hpp"
#include "app/setup.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "config/field.hpp"
#include "store/setting_watch.hpp"

namespace watchword::app {
namespace {

using access::AccountList;

std::string password_from_pipe() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string line(8192, '\0');
  std::cin.getline(line.data(), std::ssize(line));
  line.resize(line.find('\0'));
  if (line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

Result<std::string> password_from_terminal() {
  if (isatty(STDIN_FILENO) == 0)
    return fail(Fault::invalid, "there is no terminal to ask for the password; use --password-stdin");
  const auto ask = [](const char* prompt) {
    const char* typed = getpass(prompt);
    return std::string(typed == nullptr ? "" : typed);
  };
  std::string password = ask("Password: ");
  if (password != ask("The same again: ")) return fail(Fault::invalid, "the two passwords differ");
  return password;
}

Result<std::string> ask_password_hash(const Options& options) {
  return (options.password_stdin ? Result<std::string>(password_from_pipe()) : password_from_terminal())
      .and_then(access::hash_password);
}

Result<> with_accounts(const Options& options, const std::function<Result<>(access::Accounts&)>& use) {
  return read_configuration(options)
      .and_then([&](const config::Configuration& configuration) {
        const config::Server settings = server_settings(configuration, options);
        return store::Database::visit(settings.data, settings.database);
      })
      .and_then([&](const std::unique_ptr<store::Database>& database) {
        access::Accounts accounts(*database);
        return accounts.refresh().and_then([&] { return use(accounts); });
      });
}

Result<> change_accounts(const Options& options, const access::Accounts::Edit& edit) {
  return with_accounts(options, [&](access::Accounts& accounts) {
    return accounts.change(edit).transform([&] {
      const auto snapshot = accounts.snapshot();
      if (snapshot->list.users.empty()) {
        log::warning("no account is left, so a server on loopback with no token is open to all on this machine");
      } else if (!snapshot->list.has_owner()) {
        log::warning("no account is an admin of all cameras; add one with `watchword user add NAME --role admin`");
      }
      // A running server has taken the change up by the time that this command ends.
      std::this_thread::sleep_for(2 * store::SettingWatch::interval);
    });
  });
}

Result<access::Rights> rights_given(const Options& options) {
  access::Rights rights{options.role == "admin" ? access::Role::admin : access::Role::viewer};
  for (const std::string& typed : options.cameras) {
    const std::string id(trim(typed));
    if (const auto fault = config::id_fault(id)) return fail(Fault::invalid, "in --cameras, an id {}", *fault);
    if (!rights.cameras) rights.cameras.emplace();
    rights.cameras->insert(id);
  }
  return rights;
}

void print_user(const access::User& user) {
  std::string cameras = user.rights.cameras ? "no camera" : "all cameras";
  for (bool first = true; const std::string& id : user.rights.cameras.value_or(access::CameraSet())) {
    cameras = std::exchange(first, false) ? id : formatted("{}, {}", cameras, id);
  }
  print_line("{}\t{}\t{}", user.name, access::role_names.at(std::to_underlying(user.rights.role)), cameras);
  for (const access::Token& token : user.tokens) {
    print_line(
        "\ttoken {}\tup to {}\t{}\t{}", token.id, sched::priority_names.at(std::to_underlying(token.max_priority)),
        token.requests_per_minute > 0 ? formatted("{} a minute", token.requests_per_minute) : "no limit", token.label);
    if (token.minutes_per_month > 0) print_line("\t\t{} minutes of sound a month", token.minutes_per_month);
  }
}

}  // namespace

Result<> add_user(const Options& options) {
  return rights_given(options).and_then([&](const access::Rights& rights) {
    return ask_password_hash(options).and_then([&](const std::string& hash) {
      return change_accounts(options,
                             [&](AccountList& list) { return list.add({options.inputs.front(), rights, hash}); });
    });
  });
}

Result<> remove_user(const Options& options) {
  return change_accounts(options, [&](AccountList& list) { return list.remove(options.inputs.front()); });
}

Result<> set_user_password(const Options& options) {
  return ask_password_hash(options).and_then([&](const std::string& hash) {
    return change_accounts(options, [&](AccountList& list) {
      return list.edit(options.inputs.front()).transform([&](access::User* user) { user->reset_password(hash); });
    });
  });
}

Result<> manage_token(const Options& options) {
  const auto priority = std::ranges::find(sched::priority_names, options.max_priority) - sched::priority_names.begin();
  const access::Token token{.label = options.label,
                            .max_priority = static_cast<sched::Priority>(priority),
                            .requests_per_minute = options.requests_per_minute,
                            .minutes_per_month = options.minutes_per_month};
  std::string secret;
  const auto edit = [&](AccountList& list) {
    return list.edit(options.inputs.front()).and_then([&](access::User* user) {
      if (!options.revoke.empty()) return list.remove_token(options.revoke);
      return user->add_token(token, utc_now()).transform([&](std::string made) { secret = std::move(made); });
    });
  };
  return change_accounts(options, edit).transform([&] {
    if (!secret.empty()) print_line("{}", secret);
  });
}

Result<> list_users(const Options& options) {
  return with_accounts(options, [](access::Accounts& accounts) {
    std::ranges::for_each(accounts.snapshot()->list.users, print_user);
    return Result<>();
  });
}

}  // namespace watchword::app

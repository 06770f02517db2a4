#include "config/keys/webhooks.hpp"

#include <sodium.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/configuration.hpp"
#include "config/webhooks.hpp"

namespace watchword::config {
namespace {

constexpr std::size_t most_headers = 20;

void read_signing_secret(const Field& field, Webhook& webhook) {
  constexpr std::string_view mark = "whsec_";
  webhook.key = webhook.secret = field.text();
  if (!webhook.secret.starts_with(mark)) return;
  const std::string encoded = webhook.secret.substr(mark.size());
  std::size_t size = 0;
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(webhook.key.data()), webhook.key.size(), encoded.data(),
                        encoded.find_last_not_of('=') + 1, nullptr, &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0 ||
      size == 0) {
    field.refuse("starts with whsec_, so the rest must be base64; `openssl rand -base64 32` makes some");
  }
  webhook.key.resize(size);
}

Value declare_headers(std::map<std::string, std::string>& headers) {
  const auto read = [&headers](const Field& field) {
    const auto is_allowed = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
    };
    if (!std::ranges::all_of(field.name(), is_allowed))
      field.refuse("is not a header's name, which has only letters, digits, - and _");
    if (is_among(to_lower(field.name()), {"content-length", "transfer-encoding"}))
      field.refuse("is set by the server; leave it out");
    headers[field.name()] = field.text();
  };
  std::string each;
  Value value = as::named(most_headers, as::text(each), read);
  if (!headers.empty()) value.current = headers;
  return value;
}

[[noreturn]] void refuse_member(const Field& field, const char* key, const std::string& why) try {
  field.refuse(why);
} catch (Refusal& refusal) {
  refusal.path = join_path(refusal.path, key);
  throw;
}

void check_body(const Field& field, const Webhook& webhook) {
  if (webhook.preset != Preset::plain) refuse_member(field, "body", "goes only with the preset `webhook`");
  const std::string sample = fill_body(webhook, [&](std::string_view name) {
    if (std::ranges::contains(placeholders, name)) return "text";
    refuse_member(field, "body",
                  formatted("has {{{{{}}}}}, but the placeholders are {}", name,
                            spell_series({placeholders.begin(), placeholders.end()}, " and ")));
  });
  if (content_type(webhook).contains("json") && !nlohmann::json::accept(sample)) {
    refuse_member(field, "body",
                  "is not JSON; put each placeholder within quotes, or name another Content-Type under `headers`");
  }
}

void check_webhook(const Field& field, Webhook& webhook) {
  const auto require = [&](bool holds, const char* key, const char* why) {
    if (!holds) refuse_member(field, key, why);
  };
  if (webhook.preset == Preset::telegram) {
    if (webhook.url.empty()) webhook.url = "https://api.telegram.org";
    require(!webhook.token.empty(), "token", "is missing; @BotFather gives a bot's token");
    require(!webhook.chat.empty(), "chat", "is missing; give the chat's id");
    require(webhook.token.find_first_of(" /?#") == std::string::npos, "token", "is not a bot's token");
  }
  require(!webhook.url.empty(), "url", "is missing");
  const std::string path = parse_url(webhook.url).value_or(Url()).rest;
  require(webhook.preset != Preset::ntfy || path.substr(0, path.find('?')).size() > 1, "url",
          "must end in the topic, such as https://ntfy.sh/my-long-secret-topic");
  require(webhook.preset != Preset::plain || !webhook.secret.empty() || !webhook.token.empty() ||
              !webhook.headers.empty() || !webhook.body.empty(),
          "secret", "is missing; give one, or else a `preset`, a `token`, `headers` or a `body`");
  if (!webhook.body.empty()) check_body(field, webhook);
}

}  // namespace

std::optional<Address> parse_remote(const std::string& host, int usual_port) {
  const bool has_port = host.contains(':') && !host.ends_with(']');
  const auto address = parse_address(has_port ? host : formatted("{}:{}", host, usual_port));
  if (!address || address->port == 0 || host.starts_with(':') || host.empty()) return std::nullopt;
  return *address;
}

Url read_web_address(const Field& field, const std::string& text, std::string_view example) {
  const auto url = parse_url(text);
  if (!url || (url->scheme != "http" && url->scheme != "https") || !parse_remote(url->host, 80)) {
    field.refuse(formatted("must be an http:// or https:// address, such as {}", example));
  }
  if (url->host.contains(' ') || url->rest.contains(' ')) field.refuse("holds a space; write it as %20");
  return *url;
}

Value declare_webhook(Webhook& webhook) {
  const auto read_url = [](const Field& field) {
    return read_web_address(field, field.text(), "https://example.org/hook").text();
  };
  const auto read_secret = [&webhook](const Field& field) { read_signing_secret(field, webhook); };
  const nlohmann::json updates = webhook.updates ? nlohmann::json(*webhook.updates) : nlohmann::json();
  Value keys = as::map({
      {"preset",
       only_if(webhook.preset != Preset::plain,
               as::choice(webhook.preset, {"webhook", "ntfy", "telegram", "discord", "slack"}))
           .otherwise("`webhook`"),
       "Messages take the form that this service wants."},
      {"url", as::text(webhook.url, read_url),
       "Each alert is posted to this `http` or `https` URL. For ntfy it ends in the topic. Only Telegram needs none."},
      {"secret", as::text(webhook.secret).read_by(read_secret),
       "This signs each request. After `whsec_` it is the key in base64; any other text is the key itself. A plain "
       "webhook with no `token`, `headers` or `body` must have one.",
       trait::secret},
      {"token", as::text(webhook.token), "A Telegram bot's token. Other receivers get it as a bearer token.",
       trait::secret},
      {"chat", as::text(webhook.chat), "The id of the Telegram chat."},
      {"headers", declare_headers(webhook.headers),
       "Each request has these headers, by name. A change over the API replaces them all.", trait::secret},
      {"body", as::text(webhook.body).otherwise("the alert as JSON"),
       "A template with placeholders such as `{{summary}}`, which are escaped for its `Content-Type`."},
      {"updates",
       as::custom(Value::Kind::flag, webhook.updates, &Field::flag, updates)
           .otherwise("`true` for ntfy, Telegram and Discord"),
       "A visit's message is updated when a better picture or its words arrive. Slack takes no updates."},
  });
  return std::move(keys).then([&webhook](const Field& field) { check_webhook(field, webhook); });
}

}  // namespace watchword::config

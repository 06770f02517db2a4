#include "config/webhooks.hpp"

#include "base/json_object.hpp"
#include "base/text.hpp"
#include "base/url.hpp"

namespace watchword::config {
namespace {

std::string escaped_for(const std::string& type, const std::string& text) {
  if (type.contains("json")) {
    const std::string quoted = json_text(Json(text));
    return quoted.substr(1, quoted.size() - 2);
  }
  if (type.contains("urlencoded")) return percent_encode(text);
  if (!type.contains("xml") && !type.contains("html")) return text;
  std::string markup;
  for (const char letter : text) {
    markup +=
        std::string_view("&<>\"'").contains(letter) ? "&#" + std::to_string(letter) + ";" : std::string(1, letter);
  }
  return markup;
}

}  // namespace

std::string content_type(const Webhook& webhook) {
  for (const auto& [name, value] : webhook.headers) {
    if (to_lower(name) == "content-type") return to_lower(value);
  }
  return "application/json";
}

std::string fill_body(const Webhook& webhook, const std::function<std::string(std::string_view)>& value_of) {
  const std::string type = content_type(webhook);
  std::string filled;
  std::string_view rest = webhook.body;
  for (;;) {
    const auto open = rest.find("{{");
    const auto close = rest.find("}}", open);
    if (close == std::string_view::npos) return filled.append(rest);
    filled.append(rest.substr(0, open))
        .append(escaped_for(type, value_of(trim(rest.substr(open + 2, close - open - 2)))));
    rest.remove_prefix(close + 2);
  }
}

bool takes_updates(const Webhook& webhook) {
  return webhook.preset != Preset::slack && webhook.updates.value_or(webhook.preset != Preset::plain);
}

std::string replace_url_key(const std::string& url, const std::function<std::string(std::string_view)>& replace) {
  auto parts = parse_url(url);
  if (!parts) return url;
  std::string& rest = parts->rest;
  const std::size_t end = rest.substr(0, rest.find('?')).find_last_not_of('/') + 1;
  if (end == 0) return url;
  const std::size_t start = rest.rfind('/', end - 1) + 1;
  rest.replace(start, end - start, replace(rest.substr(start, end - start)));
  return parts->text();
}

std::string shown_url(const Webhook& webhook) {
  std::string url = hide_url_password(webhook.url);
  if (webhook.preset != Preset::discord && webhook.preset != Preset::slack) return url;
  return replace_url_key(url, [](std::string_view) { return "***"; });
}

}  // namespace watchword::config

#include "alerts/webhook/presets.hpp"

#include "access/secrets.hpp"
#include "alerts/webhook/poster.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/webhooks.hpp"

namespace watchword::alerts {
namespace {

using FormFields = std::vector<std::pair<std::string, std::string>>;

/// To at most this many bytes, which every service's limit on characters allows too.
std::string clipped(const std::string& text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  std::size_t end = bytes - 3;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return text.substr(0, end) + "…";
}

std::string with_query(std::string url, const FormFields& fields) {
  for (const auto& [name, value] : fields) {
    if (!value.empty()) url += formatted("{}{}={}", url.contains('?') ? '&' : '?', name, percent_encode(value));
  }
  return url;
}

std::string with_path(const std::string& url, const std::string& more) {
  const std::size_t query = std::min(url.find('?'), url.size());
  return url.substr(0, url.find_last_not_of('/', query - 1) + 1) + more + url.substr(query);
}

HttpCall json_call(std::string url, const Json& body) {
  return {.url = std::move(url), .headers = {"Content-Type: application/json"}, .body = json_text(body)};
}

HttpCall picture_call(std::string url, const FormFields& fields, const std::string& part, const std::string& jpeg) {
  const std::string boundary = access::random_text(16);
  std::string body;
  for (const auto& [name, value] : fields)
    body += formatted("--{}\r\nContent-Disposition: form-data; name=\"{}\"\r\n\r\n{}\r\n", boundary, name, value);
  body += formatted(
      "--{0}\r\nContent-Disposition: form-data; name=\"{1}\"; filename=\"picture.jpg\"\r\n"
      "Content-Type: image/jpeg\r\n\r\n{2}\r\n--{0}--\r\n",
      boundary, part, jpeg);
  return {.url = std::move(url),
          .headers = {"Content-Type: multipart/form-data; boundary=" + boundary},
          .body = std::move(body)};
}

Request plain_request(const config::Webhook& webhook, const std::string& id, const Notice& notice) {
  const std::map<std::string_view, const std::string*> values{
      {"summary", &notice.summary}, {"title", &notice.title}, {"text", &notice.text},     {"link", &notice.link},
      {"picture", &notice.picture}, {"clip", &notice.clip},   {"camera", &notice.camera}, {"words", &notice.words},
      {"rule", &notice.rule},       {"time", &notice.time},   {"id", &notice.id}};
  const std::string body = webhook.body.empty()
                               ? notice.payload
                               : config::fill_body(webhook, [&](std::string_view name) { return *values.at(name); });
  const std::int64_t timestamp = to_epoch_ms(utc_now()) / 1000;
  HttpCall call{
      .url = webhook.url,
      .headers = {"Content-Type: application/json", "webhook-id: " + id, formatted("webhook-timestamp: {}", timestamp)},
      .body = body};
  if (!webhook.key.empty())
    call.headers.push_back("webhook-signature: " + sign_webhook(webhook.key, id, timestamp, body));
  return {std::move(call)};
}

/// The query takes any text, which headers do not.
Request ntfy_request(const config::Webhook& webhook, const Notice& notice) {
  const Json actions = Json::array({{{"action", "view"}, {"label", "Play the clip"}, {"url", notice.clip}}});
  const std::string url = with_query(webhook.url, {{"title", clipped(notice.title, 250)},
                                                   {"message", clipped(notice.text, 1200)},
                                                   {"click", notice.link},
                                                   {"actions", notice.clip.empty() ? "" : json_text(actions)},
                                                   {"sid", notice.visit == 0 ? "" : notice.id},
                                                   {"priority", notice.quiet ? "low" : "high"}});
  HttpCall linked{.url = with_query(url, {{"attach", notice.picture}}), .body = ""};
  if (notice.jpeg.empty()) return {std::move(linked)};
  return {{.url = with_query(url, {{"filename", "picture.jpg"}}),
           .headers = {"Content-Type: image/jpeg"},
           .body = notice.jpeg},
          std::move(linked)};
}

/// With no parse mode, all text stays text. An edit is silent, so what is to be heard is a new message.
Request telegram_request(const config::Webhook& webhook, const Notice& notice) {
  const auto method = [&](const char* name) {
    return with_path(webhook.url, formatted("/bot{}/{}", webhook.token, name));
  };
  std::string caption = clipped(notice.title, 200) + "\n" + clipped(notice.text, 450);
  if (!notice.link.empty()) caption += "\n" + notice.link;
  if (!notice.clip.empty()) caption += "\nClip: " + notice.clip;
  caption = clipped(caption, 1024);
  Json text = {{"chat_id", webhook.chat}, {"text", caption}, {"link_preview_options", {{"is_disabled", true}}}};
  if (notice.quiet && !notice.remote.empty()) {
    text["message_id"] = Json::parse(notice.remote, nullptr, false);
    const Json media = {{"type", "photo"}, {"media", "attach://photo"}, {"caption", caption}};
    const FormFields fields{{"chat_id", webhook.chat}, {"message_id", notice.remote}, {"media", json_text(media)}};
    return {.call = notice.jpeg.empty() ? json_call(method("editMessageText"), text)
                                        : picture_call(method("editMessageMedia"), fields, "photo", notice.jpeg),
            .edits = true};
  }
  text["disable_notification"] = notice.quiet;
  Request request{.call = json_call(method("sendMessage"), text), .id_pointer = "/result/message_id"};
  if (notice.jpeg.empty()) return request;
  const FormFields fields{
      {"chat_id", webhook.chat}, {"caption", caption}, {"disable_notification", notice.quiet ? "true" : "false"}};
  request.fallback = std::exchange(request.call, picture_call(method("sendPhoto"), fields, "photo", notice.jpeg));
  return request;
}

std::string without_markdown(const std::string& text) {
  std::string plain;
  for (const char letter : text) {
    if (std::string_view("\\*_~`|<>[]#").contains(letter)) plain += '\\';
    plain += letter;
  }
  return plain;
}

Request discord_request(const config::Webhook& webhook, const Notice& notice) {
  constexpr int suppress_notifications = 1 << 12;
  std::string content = formatted("**{}**\n{}\n", without_markdown(clipped(notice.title, 200)),
                                  without_markdown(clipped(notice.text, 500)));
  if (!notice.link.empty()) content += formatted("[Open](<{}>)", notice.link);
  if (!notice.clip.empty()) content += formatted(" · [Clip](<{}>)", notice.clip);
  Json message = {{"content", clipped(content, 2000)}, {"allowed_mentions", {{"parse", Json::array()}}}};

  const bool edits = notice.quiet && !notice.remote.empty();
  if (notice.quiet && !edits) message["flags"] = suppress_notifications;
  const std::string url = edits ? with_path(webhook.url, "/messages/" + percent_encode(notice.remote))
                                : with_query(webhook.url, {{"wait", "true"}});
  Request request{.call = json_call(url, message), .id_pointer = edits ? "" : "/id", .edits = edits};
  if (edits) request.call.method = "PATCH";
  if (notice.jpeg.empty()) return request;
  // An edit drops the pictures that this list leaves out.
  message["attachments"] = Json::array({{{"id", 0}, {"filename", "picture.jpg"}}});
  request.fallback =
      std::exchange(request.call, picture_call(url, {{"payload_json", json_text(message)}}, "files[0]", notice.jpeg));
  request.call.method = request.fallback->method;
  return request;
}

std::string slack_escaped(const std::string& text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
  return escaped;
}

/// Slack fetches the picture itself, and refuses the whole message if it cannot.
Request slack_request(const config::Webhook& webhook, const Notice& notice) {
  const auto section = [](const char* type, const std::string& text) {
    return Json{{"type", "section"}, {"text", {{"type", type}, {"text", text}}}};
  };
  Json message = {{"text", slack_escaped(clipped(notice.summary, 500))}, {"mrkdwn", false}, {"unfurl_links", false}};
  Json& blocks = message["blocks"] = Json::array();
  blocks.push_back(section("plain_text", clipped(notice.title, 250) + "\n" + clipped(notice.text, 1200)));
  std::string links = notice.link.empty() ? "" : formatted("<{}|Open>", slack_escaped(notice.link));
  if (!notice.clip.empty()) links += formatted(" · <{}|Clip>", slack_escaped(notice.clip));
  if (!links.empty()) blocks.push_back(section("mrkdwn", links));
  Request request{json_call(webhook.url, message)};
  if (notice.picture.empty()) return request;
  blocks.push_back({{"type", "image"}, {"image_url", notice.picture}, {"alt_text", clipped(notice.title, 250)}});
  request.fallback = std::exchange(request.call, json_call(webhook.url, message));
  return request;
}

void add_own_headers(const config::Webhook& webhook, HttpCall& call) {
  if (webhook.preset != config::Preset::telegram) call.bearer_token = webhook.token;
  for (const auto& [name, value] : webhook.headers) {
    std::erase_if(call.headers,
                  [&](const std::string& line) { return to_lower(line).starts_with(to_lower(name) + ":"); });
    call.headers.push_back(name + ": " + value);
  }
}

}  // namespace

Notice::Notice(std::string stored) : payload(std::move(stored)) {
  const Json all = Json::parse(payload, nullptr, false);
  const auto text_at = [&](const std::string& pointer, const std::string& otherwise = {}) {
    const Json::json_pointer place(pointer);
    return all.contains(place) && all[place].is_string() ? all[place].get<std::string>() : otherwise;
  };
  const auto value_at = [&](const char* pointer, auto otherwise) {
    return all.is_object() ? all.value(Json::json_pointer(pointer), otherwise) : otherwise;
  };
  id = text_at("/data/id");
  rule = text_at("/data/rule");
  time = text_at("/timestamp");
  summary = text_at("/data/summary", text_at("/type"));
  title = text_at("/data/title", "Watchword");
  text = text_at("/data/text", summary);
  words = text_at("/data/visit/text", text_at("/data/event/text"));
  camera = text_at("/data/visit/camera", text_at("/data/event/camera", text_at("/data/health/camera")));
  link = text_at("/data/link");
  picture = text_at("/data/visit/picture", text_at("/data/event/thumbnail"));
  clip = text_at("/data/visit/clip", text_at("/data/event/clip"));
  visit = value_at("/data/visit/id", std::int64_t{0});
  event = value_at("/data/event/id", std::int64_t{0});
  of_health = !text_at("/data/health/kind").empty();
  quiet = value_at("/data/quiet", false);
}

bool uploads_pictures(const config::Webhook& webhook) {
  return webhook.preset != config::Preset::plain && webhook.preset != config::Preset::slack;
}

Request request_for(const config::Webhook& webhook, const std::string& id, const Notice& notice) {
  Request request = [&] {
    switch (webhook.preset) {
      case config::Preset::ntfy:
        return ntfy_request(webhook, notice);
      case config::Preset::telegram:
        return telegram_request(webhook, notice);
      case config::Preset::discord:
        return discord_request(webhook, notice);
      case config::Preset::slack:
        return slack_request(webhook, notice);
      case config::Preset::plain:
        break;
    }
    return plain_request(webhook, id, notice);
  }();
  add_own_headers(webhook, request.call);
  if (request.fallback) add_own_headers(webhook, *request.fallback);
  return request;
}

std::string push_text(const Notice& notice) {
  const auto from = [](const std::string& url, const char* start) {
    const std::size_t place = url.rfind(start);
    return place == std::string::npos ? "" : url.substr(place);
  };
  return json_text({{"title", clipped(notice.title, 200)},
                    {"body", clipped(notice.text, 900)},
                    {"tag", notice.id},
                    {"quiet", notice.quiet},
                    {"time", notice.time},
                    {"link", from(notice.link, "/#/")},
                    {"picture", from(notice.picture, "/api/v1/")},
                    {"clip", from(notice.clip, "/api/v1/")}});
}

}  // namespace watchword::alerts

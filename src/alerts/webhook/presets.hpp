#pragma once

#include "base/http_client.hpp"
#include "base/json_object.hpp"
#include "config/alert_settings.hpp"

/// The requests that each kind of receiver wants. No threads and no I/O.
namespace watchword::alerts {

/// A payload from the outbox, as a person reads it.
struct Notice {
  explicit Notice(std::string stored);

  std::string payload;
  std::string id;  ///< The same in all of a visit's updates.
  std::string rule;
  std::string time;
  std::string summary;
  std::string title;
  std::string text;
  std::string words;
  std::string camera;
  std::string link;
  std::string picture;
  std::string clip;
  std::int64_t visit = 0;
  std::int64_t event = 0;
  bool of_health = false;
  bool quiet = false;  ///< An update that is not to be heard.

  // For the caller to fill in.
  std::string jpeg;
  std::string remote;  ///< The service's id of the message that this one updates.
};

struct Request {
  HttpCall call;
  std::optional<HttpCall> fallback;  ///< With no picture, for a receiver that refuses that.
  std::string id_pointer;            ///< Where the reply has the new message's id.
  bool edits = false;                ///< If the message has been deleted, there is nothing left to do.
  bool is_push = false;
};

bool uploads_pictures(const config::Webhook& webhook);

/// `id` is the message's in the outbox.
Request request_for(const config::Webhook& webhook, const std::string& id, const Notice& notice);

/// What the viewer's service worker shows. Its addresses start at the viewer's, wherever the device reaches that.
std::string push_text(const Notice& notice);

}  // namespace watchword::alerts

#pragma once

#include <array>
#include <functional>

#include "config/alert_settings.hpp"

/// What a webhook's settings mean.
namespace watchword::config {

inline constexpr std::array<std::string_view, 11> placeholders{"summary", "title", "text", "link", "picture", "clip",
                                                               "camera",  "words", "rule", "time", "id"};

/// In lower case. JSON, unless its headers name another.
std::string content_type(const Webhook& webhook);

/// Puts what `value_of` gives in the place of each {{name}} of its body, escaped for its content type.
std::string fill_body(const Webhook& webhook, const std::function<std::string(std::string_view)>& value_of);

/// Whether a visit's message is followed by its updates.
bool takes_updates(const Webhook& webhook);

/// For a service whose address is its key: puts what `replace` gives in the place of the path's last part.
std::string replace_url_key(const std::string& url, const std::function<std::string(std::string_view)>& replace);

/// Its address, with "***" for what is secret.
std::string shown_url(const Webhook& webhook);

}  // namespace watchword::config

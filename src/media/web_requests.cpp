#include "media/web_requests.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include "base/text.hpp"

namespace watchword::media {
namespace {

std::string option_of(AVIOContext& body, const char* name) {
  std::uint8_t* value = nullptr;
  av_opt_get(&body, name, AV_OPT_SEARCH_CHILDREN, &value);
  const std::unique_ptr<std::uint8_t, decltype(&av_free)> owned(value, av_free);
  return value != nullptr ? reinterpret_cast<const char*>(value) : "";
}

}  // namespace

void WebRequests::guard(AVFormatContext& input) {
  input.opaque = this;
  open_ = std::exchange(
      input.io_open, [](AVFormatContext* from, AVIOContext** body, const char* address, int, AVDictionary** options) {
        // The reader of a segment has no guard, and nothing to open.
        auto* const self = static_cast<WebRequests*>(from->opaque);
        return self != nullptr ? self->open(*from, body, address, options) : AVERROR(EPERM);
      });
  close_ = std::exchange(input.io_close2, [](AVFormatContext* from, AVIOContext* body) {
    auto& self = *static_cast<WebRequests*>(from->opaque);
    if (const int status = body != nullptr ? breakage_of(*body) : 0; status < 0) self.lose(status);
    return self.close_(from, body);
  });
}

int WebRequests::open(AVFormatContext& input, AVIOContext** body, const std::string& address, AVDictionary** options) {
  if (body == &input.pb) {
    const int status = open_(&input, body, address.c_str(), AVIO_FLAG_READ, options);
    const std::string type = status < 0 ? "" : to_lower(option_of(**body, "mime_type"));
    is_sound_ = type.starts_with("audio/") || type.starts_with("application/ogg");
    // A listener joins in the middle of a frame, and FFmpeg would take many seconds of that to be sure of the format.
    if (type.starts_with("audio/mpeg") || type.starts_with("audio/aac")) input.format_probesize = 8192;
    return status;
  }
  is_playlist_ = true;
  const auto admitted = admit(address);
  if (!admitted) {
    refusal_ = admitted.error();
    return AVERROR(EPERM);
  }
  Options checked{{"tls_verify", "1"}, {"http_proxy", ""}};
  if (options != nullptr) av_dict_copy(checked.get(), *options, AV_DICT_DONT_OVERWRITE);
  last_status_ = open_(&input, body, admitted->c_str(), AVIO_FLAG_READ, checked.get());
  if (last_status_ >= 0) {
    if (address == failing_) failing_.clear();
    return last_status_;
  }
  failures_ = std::exchange(failing_, address) == address ? failures_ + 1 : 1;
  if (failures_ % attempts == 0) lose(last_status_);
  return last_status_;
}

void WebRequests::lose(int status) {
  if (status == AVERROR_EXIT) return;
  ++losses_;
  loss_status_ = status;
}

std::optional<Error> WebRequests::failure() const {
  const int status = losses_ > 0 ? loss_status_ : last_status_;
  if (status >= 0 || status == AVERROR_EXIT) return std::nullopt;
  return Error{Fault::unavailable, "a part of its playlist could not be fetched: " + describe_status(status)};
}

Result<std::string> WebRequests::admit(std::string_view address) {
  // FFmpeg's own mark on a segment that is encrypted.
  const std::string mark = address.starts_with("crypto+") ? "crypto+" : "";
  auto url = parse_url(address.substr(mark.size()));
  if (!url || (url->scheme != "https" && url->scheme != "http"))
    return fail(Fault::invalid, "its playlist names something that is not an HTTP or HTTPS address");
  if (source_.scheme == "https" && url->scheme == "http")
    return fail(Fault::invalid, "its playlist came over HTTPS, but names an address that is not encrypted");
  // The host ends where FFmpeg takes it to end, whatever an "@" further on may suggest.
  const std::string_view rest = address.substr(mark.size() + url->scheme.size() + 3);
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const std::string_view host = authority.substr(authority.rfind('@') + 1);
  is_elsewhere_ = url->scheme != source_.scheme || to_lower(host) != to_lower(source_.host);
  // A relative address has inherited the login, and one that is spelled out has not.
  if (is_elsewhere_ || authority != host) return std::string(address);
  return mark + Url{url->scheme, source_.userinfo, "", std::string(rest)}.text();
}

int breakage_of(AVIOContext& body) {
  const bool ended = body.error == AVERROR_EOF || (body.error == AVERROR(EIO) && avio_size(&body) <= 0);
  return ended ? 0 : body.error;
}

bool is_radio(AVIOContext& body) { return !option_of(body, "icy_metadata_headers").empty(); }

}  // namespace watchword::media

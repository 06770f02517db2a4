// A camera's addresses and logins.
#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/frigate/document.hpp"

namespace watchword::config::frigate {
namespace {

/// Still in Frigate's spelling.
struct StreamAddress {
  Url url;
  bool escaped = false;  ///< go2rtc wants a password escaped, and Frigate escapes one by itself.
};

struct PlainLogin {
  std::string username;
  std::string password;

  bool operator==(const PlainLogin&) const = default;
};

PlainLogin login_in(const Url& url) {
  const std::size_t colon = url.userinfo.find(':');
  return {url.userinfo.substr(0, colon), colon == std::string::npos ? "" : url.userinfo.substr(colon + 1)};
}

const Node* go2rtc_stream(const Document& file, std::string_view name) {
  const auto streams = members_of(node_at(file.root(), "go2rtc.streams"));
  const auto found = std::ranges::find(streams, name, &Node::key);
  return found == streams.end() ? nullptr : &*found;
}

bool is_on_frigates_host(const Url& url) { return is_among(to_lower(url.host), {"127.0.0.1:8554", "localhost:8554"}); }

/// The stream of go2rtc that an address names, if it does.
const Node* restreamed(const Document& file, const Url& url) {
  if (!url.host.ends_with(":8554") || url.rest.empty()) return nullptr;
  return go2rtc_stream(file, percent_decode(url.rest.substr(1, url.rest.find('?') - 1)));
}

/// Follows go2rtc's names to a camera. `seen` holds the streams on the way here.
std::optional<StreamAddress> resolve_stream(Document& file, std::string text, std::set<const Node*> seen) {
  const bool from_go2rtc = !seen.empty();
  if (from_go2rtc) {
    if (text.starts_with("ffmpeg:")) text.erase(0, std::string_view("ffmpeg:").size());
    const std::size_t login_end = text.rfind('@');
    text = text.substr(0, text.find('#', login_end == std::string::npos ? 0 : login_end));
    if (text.starts_with("rtspx://")) text[4] = 's';
  }
  const auto url = parse_url(trim(text));
  const Node* const stream = url ? restreamed(file, *url) : from_go2rtc ? go2rtc_stream(file, text) : nullptr;
  if (stream == nullptr || !seen.insert(stream).second) {
    const bool usable = url && is_camera_url(url->text()) && !(from_go2rtc && is_on_frigates_host(*url));
    return usable ? std::optional(StreamAddress{*url, from_go2rtc}) : std::nullopt;
  }
  for (const Node& source : members_of(stream)) {
    auto found = resolve_stream(file, source.text, seen);
    if (!found) continue;
    file.take(&source);
    if (source.text.contains("#video=h26") || source.text.contains("#rotate="))
      file.remark(source, "the camera's own video is taken, and is not encoded again; see `rotate`");
    return found;
  }
  return std::nullopt;
}

std::optional<StreamAddress> read_input(Document& file, const Node& input) {
  const Node* const path = node_at(&input, "path");
  const auto text = file.text(path);
  if (!text) return std::nullopt;
  auto found = resolve_stream(file, *text, {});
  if (!found) file.leave_out(*path, "it leads to no rtsp, rtsps, http or https address");
  if (found && is_on_frigates_host(found->url))
    file.remark(*path, "go2rtc has no stream of this name in the file; put the camera's own address in its place");
  return found;
}

std::string spell_login(Document& file, const PlainLogin& login) {
  return file.with_variables(login.username, percent_encode) + ":" +
         file.with_variables(login.password, percent_encode);
}

std::string spell_stream(Document& file, StreamAddress address, bool with_login) {
  Url& url = address.url;
  if (!with_login) url.userinfo.clear();
  const bool as_it_is = address.escaped || url.userinfo.empty();
  return Url{url.scheme, as_it_is ? file.with_variables(url.userinfo) : spell_login(file, login_in(url)),
             file.with_variables(url.host), file.with_variables(url.rest)}
      .text();
}

/// Its address, and apart from that its login.
std::optional<std::pair<Url, PlainLogin>> read_onvif(Document& file, const Node& from) {
  const auto host = file.text(node_at(&from, "onvif.host"));
  if (!host || trim(*host).empty()) return std::nullopt;
  const std::string port = file.text(node_at(&from, "onvif.port")).value_or("8000");
  const Url typed = parse_url(*host).value_or(Url{"http", "", std::string(trim(*host))});
  return std::pair(Url{typed.scheme, "", file.with_variables(typed.host + ":" + port)},
                   PlainLogin{file.text(node_at(&from, "onvif.user")).value_or(""),
                              file.text(node_at(&from, "onvif.password")).value_or("")});
}

}  // namespace

bool carry_streams(Document& file, const Node& from, Output& camera) {
  const auto inputs = members_of(node_at(&from, "ffmpeg.inputs"));
  const auto with_role = [&](std::initializer_list<std::string_view> roles) -> std::optional<StreamAddress> {
    for (const Node& input : inputs) {
      const auto has = [&](const std::string& role) { return is_among(role, roles); };
      if (inputs.size() == 1 || std::ranges::any_of(members_of(node_at(&input, "roles")), has, &Node::text)) {
        file.take(node_at(&input, "roles"));
        return read_input(file, input);
      }
    }
    return std::nullopt;
  };
  const auto detected = with_role({"detect"});
  auto viewed = with_role({"record"}).or_else([&] { return with_role({"clips", "rtmp", "restream"}); });
  if (!viewed) viewed = detected;
  if (!viewed) return false;
  auto onvif = read_onvif(file, from);

  // Under its own keys a login needs no escaping, whatever a variable holds.
  const PlainLogin login = login_in(viewed->url);
  const bool apart = !viewed->escaped && !login.password.empty() &&
                     (!detected || (!detected->escaped && login_in(detected->url) == login)) &&
                     (!onvif || onvif->second == login);
  camera["url"] = spell_stream(file, *viewed, !apart);
  if (detected && detected->url.text() != viewed->url.text())
    camera["analysis_url"] = spell_stream(file, *detected, !apart);
  if (apart) {
    camera["username"] = file.with_variables(login.username);
    camera["password"] = file.with_variables(login.password);
  }
  if (onvif) {
    if (!apart && !onvif->second.username.empty()) onvif->first.userinfo = spell_login(file, onvif->second);
    camera["onvif_url"] = onvif->first.text();
  }
  return true;
}

}  // namespace watchword::config::frigate

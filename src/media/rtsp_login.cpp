#include "media/rtsp_login.hpp"

#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"

namespace watchword::media {
namespace {

std::string head_of_refusal(Url url, const AVIOInterruptCB& interrupt) {
  constexpr std::size_t longest_head = 8192;
  const bool secure = url.scheme == "rtsps";
  const bool has_port = !url.host.ends_with(']') && url.host.contains(':');
  const std::string address = formatted("{}://{}{}", secure ? "tls" : "tcp", url.host,
                                        has_port ? ""
                                        : secure ? ":322"
                                                 : ":554");
  Options options{{"tls_verify", "1"}, {"http_proxy", ""}};
  AVIOContext* connection = nullptr;
  if (avio_open2(&connection, address.c_str(), AVIO_FLAG_READ_WRITE | AVIO_FLAG_DIRECT, &interrupt, options.get()) < 0)
    return {};
  url.userinfo.clear();
  const std::string request = formatted("DESCRIBE {} RTSP/1.0\r\nCSeq: 1\r\nUser-Agent: Watchword\r\n\r\n", url.text());
  avio_write(connection, reinterpret_cast<const unsigned char*>(request.data()), static_cast<int>(request.size()));
  avio_flush(connection);
  std::string head;
  std::array<unsigned char, 1024> piece{};
  while (head.size() < longest_head && !head.contains("\r\n\r\n")) {
    const int count = avio_read_partial(connection, piece.data(), piece.size());
    if (count <= 0) break;
    head.append(piece.begin(), piece.begin() + count);
  }
  avio_closep(&connection);
  return head;
}

}  // namespace

std::optional<std::string> unusable_digest(const std::string& url, const AVIOInterruptCB& interrupt) {
  const auto parsed = parse_url(url);
  if (!parsed || !parsed->scheme.starts_with("rtsp")) return std::nullopt;
  std::optional<std::string> algorithm;
  for (const std::string head = to_lower(head_of_refusal(*parsed, interrupt));
       const auto range : std::views::split(head, '\n')) {
    const std::string_view line(range);
    if (!line.starts_with("www-authenticate:") || !line.contains("digest")) continue;
    const auto named = line.find("algorithm=");
    const std::string_view value = named == std::string_view::npos ? "" : line.substr(named, 22);
    algorithm = value.contains("sha-512") ? "SHA-512"
                : value.contains("sha")   ? "SHA-256"
                                          : std::optional<std::string>();
  }
  return algorithm;
}

}  // namespace watchword::media

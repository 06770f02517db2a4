#include "server/routes/evidence/share_page.hpp"

#include "server/routes/evidence/local_time.hpp"

namespace watchword::server {
namespace {

constexpr std::string_view share_page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Shared video</title>
<link rel="icon" href="data:,">
<style>
:root { color-scheme: light dark; --page: #f4f5f4; --text: #17201e; --muted: #5a6663; --accent: #0f766e; --on: #fff }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1313; --text: #e6ecea; --muted: #96a4a0; --accent: #5ed6c3; --on: #06221e }
}
body { margin: 0; background: var(--page); color: var(--text); font: 16px/1.45 system-ui, sans-serif }
main { max-width: 960px; margin: 0 auto; padding: clamp(16px, 5vh, 48px) 16px }
h1 { margin: 0; font-size: 1.35rem; font-weight: 650 }
p { margin: 2px 0; color: var(--muted) }
video { display: block; width: 100%; max-height: 68vh; margin: 16px 0; border-radius: 10px; background: #000 }
footer { display: flex; flex-wrap: wrap; gap: 12px 24px; align-items: center; justify-content: space-between }
a { padding: 11px 22px; border-radius: 10px; background: var(--accent); color: var(--on); font-weight: 600;
    text-align: center; text-decoration: none }
@media (max-width: 480px) { a { flex: 1 0 70% } }
</style>
)";

Response page_reply(int status, const std::string& content) {
  return {status,
          "text/html; charset=utf-8",
          formatted("{}<main>\n{}</main>\n</html>\n", share_page_head, content),
          {{"Content-Security-Policy",
            "default-src 'none'; media-src 'self'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"},
           {"Referrer-Policy", "no-referrer"},
           {"X-Robots-Tag", "noindex"}}};
}

/// Such as "2 January 2026".
std::string spelled_date(const LocalTime& time) {
  static constexpr std::array months{"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};
  return formatted("{} {} {}", std::stoi(time.date.substr(8)), months.at(std::stoi(time.date.substr(5)) - 1),
                   time.date.substr(0, 4));
}

}  // namespace

Response share_page(const store::Share& share, const std::string& secret, const std::chrono::time_zone& zone) {
  const LocalTime from(share.range.from, zone);
  const LocalTime to(share.range.to, zone);
  const LocalTime expires(share.expires, zone);
  // The addresses are relative, since a proxy may serve this under a path of its own.
  return page_reply(
      200, formatted(R"(<h1>Shared video</h1>
<p>{1}, {2} to {3}{4} (UTC{5})</p>
<video src="{0}/clip.mp4" controls playsinline preload="metadata"></video>
<footer>
<a href="{0}/clip.mp4?download=1" download>Download</a>
<p>This link works until {6}, {7}.</p>
</footer>
)",
                     secret, spelled_date(from), from.clock, to.date == from.date ? "" : spelled_date(to) + ", ",
                     to.clock, to.offset, spelled_date(expires), expires.clock.substr(0, 5)));
}

Response share_refusal_page(const Error& error) {
  if (error.fault != Fault::not_found)
    return page_reply(503, "<h1>This video cannot be shown just now</h1>\n<p>Try again in a few minutes.</p>\n");
  return page_reply(404,
                    "<h1>This link does not work</h1>\n<p>It has expired, was revoked, or was not copied whole. Ask "
                    "whoever sent it for a new one.</p>\n");
}

}  // namespace watchword::server

#include <filesystem>
#include <nlohmann/json.hpp>

#include "server/routes/assets.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

Response asset_reply(const Asset& asset) {
  static const Fields types{{".html", "text/html; charset=utf-8"},
                            {".js", "text/javascript; charset=utf-8"},
                            {".css", "text/css; charset=utf-8"},
                            {".json", "application/json"},
                            {".svg", "image/svg+xml"}};
  // Files under assets/ are named for their content.
  return {200,
          field(types, std::filesystem::path(asset.path).extension().string()),
          std::string(asset.bytes),
          {{"Cache-Control", asset.path.starts_with("assets/") ? "max-age=31536000, immutable" : "no-cache"},
           {"Content-Security-Policy",
            "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; worker-src 'self' blob:; "
            "frame-ancestors 'none'"}}};
}

bool describes_api(const Asset& asset) { return asset.path.starts_with("openapi"); }

/// openapi.json, with what each file in openapi/ adds to it.
std::string whole_description() {
  nlohmann::json whole;
  for (const Asset& asset : embedded_assets()) {
    if (describes_api(asset)) whole.update(nlohmann::json::parse(asset.bytes), true);
  }
  return whole.dump();
}

}  // namespace

void add_viewer_routes(Router& router) {
  for (const Asset& asset : embedded_assets()) {
    if (describes_api(asset)) continue;
    router.reply("GET", asset.path == "index.html" ? "/" : asset.path,
                 [&asset](const Call&) { return asset_reply(asset); });
  }
  router.reply("GET", "/api/v1/openapi.json",
               [text = whole_description()](const Call&) { return asset_reply({"openapi.json", text}); });
}

}  // namespace watchword::server

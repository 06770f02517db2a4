#include <filesystem>

#include "api/assets.hpp"
#include "api/routes.hpp"

namespace watchword::api {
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

std::string_view route_of(const Asset& asset) {
  if (asset.path == "index.html") return "/";
  return asset.path == "openapi.json" ? "/api/v1/openapi.json" : asset.path;
}

}  // namespace

void add_viewer_routes(Router& router) {
  for (const Asset& asset : embedded_assets()) {
    router.reply("GET", route_of(asset), [&asset](const Call&) { return asset_reply(asset); });
  }
}

}  // namespace watchword::api

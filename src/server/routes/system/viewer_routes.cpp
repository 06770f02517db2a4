#include <filesystem>
#include <future>
#include <nlohmann/json.hpp>

#include "server/routes/assets.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

Response asset_reply(const Asset& asset, const std::string& framers = "'none'") {
  static const Fields types{{".html", "text/html; charset=utf-8"},
                            {".js", "text/javascript; charset=utf-8"},
                            {".css", "text/css; charset=utf-8"},
                            {".json", "application/json"},
                            {".webmanifest", "application/manifest+json"},
                            {".png", "image/png"},
                            {".svg", "image/svg+xml"}};
  // Files under assets/ are named for their content.
  return {200,
          field(types, std::filesystem::path(asset.path).extension().string()),
          std::string(asset.bytes),
          {{"Cache-Control", asset.path.starts_with("assets/") ? "max-age=31536000, immutable" : "no-cache"},
           {"Content-Security-Policy",
            "default-src 'self'; img-src 'self' data: blob:; media-src 'self' blob:; worker-src 'self' blob:; "
            "frame-ancestors " +
                framers}}};
}

Result<Response> find_asset(const std::string& path, const std::string& framers = "'none'") {
  const auto found = std::ranges::find(embedded_assets(), path, &Asset::path);
  if (found == embedded_assets().end()) return fail(Fault::not_found, "the viewer has no such file");
  return asset_reply(*found, framers);
}

}  // namespace

void add_viewer_routes(Router& router, const std::vector<std::string>& frame_origins) {
  std::string framers = frame_origins.empty() ? "'none'" : "";
  for (const std::string& origin : frame_origins) framers += (framers.empty() ? "" : " ") + origin;
  router.add(
      {"GET", "/", Right::anyone, On::network, "getViewer", "The viewer"},
      [framers](const Call&) { return find_asset("index.html", framers); }, bytes_of("text/html"));
  router.add(
      {"GET", "/assets/{file}", Right::anyone},
      [](const Call& call) { return find_asset("assets/" + call.names.at("file")); }, no_content);
  // A service worker covers only what lies below it, and an installed app keeps its manifest's address.
  for (const std::string file : {"service-worker.js", "app.webmanifest"}) {
    router.add({"GET", "/" + file, Right::anyone}, [file](const Call&) { return find_asset(file); }, no_content);
  }
  const auto description =
      std::async(std::launch::deferred, [&router] { return json_text(router.description()); }).share();
  const auto describe = [description](const Call&) {
    return asset_reply({"openapi.json", std::shared_future(description).get()});
  };
  const Content any_object{"application/json", [](Json&) { return Json{{"type", "object"}}; }};
  router.add({"GET", "/api/v1/openapi.json", Right::login, On::queries, "getDescription", "This description"}, describe,
             Replies{{any_object}});
}

}  // namespace watchword::server

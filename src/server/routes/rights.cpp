#include "server/routes/rights.hpp"

#include "server/routes/replies.hpp"

namespace watchword::server {
namespace {

struct Need {
  bool admin = false;
  bool named_camera = false;  ///< The route's {id} is a camera that the caller must have.
};

/// Routes that give several cameras' data leave out those that the caller lacks, each by itself.
const std::map<std::string, Need>& needs() {
  constexpr Need login;
  constexpr Need viewing{.named_camera = true};
  constexpr Need any_admin{.admin = true};
  constexpr Need managing{.admin = true, .named_camera = true};
  static const std::map<std::string, Need> table{
      {"GET /api/v1/openapi.json", login},
      {"PUT /api/v1/session/password", login},
      {"GET /api/v1/cameras", login},
      {"GET /api/v1/events", login},
      {"GET /api/v1/events/{id}/thumbnail.jpg", login},
      {"GET /api/v1/events/{id}/clip.mp4", login},
      {"GET /api/v1/events/{id}/clip.vtt", login},
      {"GET /api/v1/recordings", login},
      {"GET /api/v1/stars", login},
      {"GET /api/v1/counts", login},
      {"GET /api/v1/live", login},
      {"GET /api/v1/health", login},
      {"GET /api/v1/stats", login},
      {"GET /api/v1/load", login},
      {"GET /metrics", login},
      {"GET /api/v1/speech", login},
      {"GET /api/v1/transcribe", login},
      {"POST /v1/audio/transcriptions", login},
      {"POST /v1/audio/translations", login},
      {"POST /api/v1/transcriptions", login},
      {"GET /api/v1/transcriptions", login},
      {"GET /api/v1/transcriptions/{id}", login},
      {"DELETE /api/v1/transcriptions/{id}", login},
      {"GET /api/v1/nodes", login},
      {"GET /v1/models", login},
      {"GET /v1/models/{id}", login},

      {"GET /api/v1/cameras/{id}", viewing},
      {"GET /api/v1/cameras/{id}/snapshot.jpg", viewing},
      {"GET /api/v1/cameras/{id}/preview.mjpg", viewing},
      {"GET /api/v1/cameras/{id}/video", viewing},
      {"GET /api/v1/cameras/{id}/hls/index.m3u8", viewing},
      {"GET /api/v1/cameras/{id}/hls/{file}", viewing},
      {"GET /api/v1/cameras/{id}/timeline", viewing},
      {"GET /api/v1/cameras/{id}/clip.mp4", viewing},
      {"GET /api/v1/cameras/{id}/clip.vtt", viewing},
      {"GET /api/v1/cameras/{id}/clip.m3u8", viewing},
      {"GET /api/v1/cameras/{id}/footage/{start}/{file}", viewing},
      {"GET /api/v1/cameras/{id}/frame.jpg", viewing},

      {"POST /api/v1/stars", any_admin},
      {"DELETE /api/v1/stars/{id}", any_admin},

      {"PATCH /api/v1/cameras/{id}", managing},
      {"GET /api/v1/cameras/{id}/tuning", managing},
      {"POST /api/v1/cameras/{id}/recording", managing},
      {"DELETE /api/v1/cameras/{id}/recording", managing},
      {"GET /api/v1/cameras/{id}/ptz", managing},
      {"POST /api/v1/cameras/{id}/ptz/move", managing},
      {"POST /api/v1/cameras/{id}/ptz/stop", managing},
      {"POST /api/v1/cameras/{id}/ptz/home", managing},
      {"POST /api/v1/cameras/{id}/ptz/presets", managing},
      {"POST /api/v1/cameras/{id}/ptz/presets/{token}/recall", managing},
      {"DELETE /api/v1/cameras/{id}/ptz/presets/{token}", managing},
  };
  return table;
}

}  // namespace

bool is_public(const Request& request) {
  static const std::vector<std::string> session{"api", "v1", "session"};
  return request.path.empty() || request.path == session ||
         std::set<std::string>{"assets", "healthz", "readyz"}.contains(request.path[0]);
}

std::optional<Response> check_rights(const std::string& route, const Call& call) {
  const access::Rights& rights = call.rights();
  if (rights.is_owner() || is_public(call.request())) return std::nullopt;
  const auto found = needs().find(route);
  if (found == needs().end()) return error_reply(403, "this needs an admin who is not limited to certain cameras");
  const Need& need = found->second;
  if (need.admin && !rights.is_admin()) return error_reply(403, "this needs an admin");
  if (need.named_camera && !rights.sees(call.names.at("id"))) return not_your_camera();
  const std::string asked_for = field(call.request().query, "camera");
  if (!asked_for.empty() && !rights.sees(asked_for)) return not_your_camera();
  return std::nullopt;
}

Response not_your_camera() { return error_reply(403, "this account is limited to other cameras"); }

}  // namespace watchword::server

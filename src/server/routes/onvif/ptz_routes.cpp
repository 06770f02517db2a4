#include "server/routes/onvif/ptz_routes.hpp"

#include "access/certificate_pins.hpp"
#include "base/text.hpp"
#include "camera/onvif/service.hpp"
#include "server/routes/onvif/body_reader.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;
using onvif::Move;

constexpr std::size_t max_preset_name = 64;
constexpr double least_speed = 0.01;
constexpr std::array<std::pair<std::string_view, Move::Kind>, 3> move_modes{
    {{"continuous", Move::Kind::continuous}, {"relative", Move::Kind::relative}, {"absolute", Move::Kind::absolute}}};

Result<onvif::Endpoint> endpoint_of(const config::Camera& settings, const Trust& trust) {
  const onvif::Login login{settings.source.username, settings.source.password, trust};
  auto endpoint = onvif::read_endpoint(settings.onvif.url, login);
  if (!endpoint) return fail(Fault::conflict, "camera \"{}\": onvif_url: {}", settings.id, endpoint.error().message);
  // A login in the stream's URL was meant for that host alone.
  const auto stream = parse_url(settings.source.url);
  if (stream && onvif::host_name(*stream) == onvif::host_name(*parse_url(endpoint->url))) {
    return onvif::read_endpoint(endpoint->url, endpoint->login.or_that_of(*stream));
  }
  return endpoint;
}

Result<onvif::Target> find_target(const Backend& backend, const std::string& id) {
  const auto snapshot = backend.fleet.snapshot();
  const auto camera = snapshot->find(id);
  if (!camera) return std::unexpected(camera.error());
  const config::Camera& settings = *snapshot->configuration.find_camera(id);
  if (settings.onvif.url.empty()) {
    return fail(Fault::conflict, "camera \"{}\" cannot be steered until it has an onvif_url", id);
  }
  const auto pause = [weak = std::weak_ptr(*camera)](MonoTime time) {
    if (const auto steered = weak.lock()) steered->pause_analysis_until(time);
  };
  return endpoint_of(settings, backend.certificates->trust()).transform([&](const onvif::Endpoint& endpoint) {
    return onvif::Target{id, endpoint, settings.onvif.profile, pause};
  });
}

Response camera_error(const std::string& id, Error error) {
  error.message = formatted("camera \"{}\": {}", id, error.message);
  return error_reply(error);
}

Result<std::string> read_token(const Call& call) {
  const std::string& token = call.names.at("token");
  if (token.size() > 256 || !onvif::is_plain_text(token)) return fail(Fault::not_found, "there is no such preset");
  return token;
}

Result<Move> read_move(const Call& call) {
  BodyReader body(call.body, {"mode", "pan", "tilt", "zoom", "speed"});
  const std::string name = body.text("mode", 64);
  Move move;
  for (const auto& [mode, kind] : move_modes) {
    if (mode == name) move.kind = kind;
  }
  if (move.kind == Move::Kind::stop) body.refuse("mode", "must be continuous, relative or absolute");
  move.axes = {body.number("pan", -1, 1), body.number("tilt", -1, 1),
               body.number("zoom", move.kind == Move::Kind::absolute ? 0 : -1, 1)};
  move.speed = body.number("speed", least_speed, 1);
  if (move.axes == onvif::Axes()) body.refuse("pan", "or tilt or zoom is needed");
  return body.give(move);
}

Result<Move> read_recall(const Call& call) {
  return read_token(call).transform(
      [](const auto& token) { return Move{.kind = Move::Kind::preset, .preset = token}; });
}

/// A mask stays where it is in the picture, so any move would show what it hides.
Result<Move> unless_masked(const camera::Fleet& fleet, const std::string& id, const Move& move) {
  const auto snapshot = fleet.snapshot();
  const config::Camera* settings = snapshot->configuration.find_camera(id);
  if (move.kind == Move::Kind::stop || settings == nullptr || settings->analysis.vision.privacy_masks.empty()) {
    return move;
  }
  return fail(Fault::conflict,
              "camera \"{}\" has privacy masks, and moving it would show what they hide; to steer it, delete them and "
              "set masks in the camera itself",
              id);
}

void steer(const Backend& backend, const std::function<Result<Move>(const Call&)>& read, const Call& call) {
  const std::string& id = call.names.at("id");
  const auto target = find_target(backend, id);
  const auto move = target.and_then([&](const auto&) { return read(call); }).and_then([&](const Move& asked) {
    return unless_masked(backend.fleet, id, asked);
  });
  if (!move) return call.exchange->respond(error_reply(move.error()));
  backend.onvif->move(*target, *move, [exchange = call.exchange, id](const Result<onvif::Delivery>& delivery) {
    if (!delivery) return exchange->respond(camera_error(id, delivery.error()));
    exchange->respond(json_reply({{"outcome", *delivery == onvif::Delivery::sent ? "sent" : "replaced"}}));
  });
}

json describe_preset(const onvif::Preset& preset) { return {{"token", preset.token}, {"name", preset.name}}; }

json describe_position(const onvif::Axes& position) {
  if (position == onvif::Axes()) return nullptr;
  return {{"pan", position.pan.value_or(0)}, {"tilt", position.tilt.value_or(0)}, {"zoom", position.zoom.value_or(0)}};
}

/// A camera that refuses to give its position or its presets can still be steered.
Result<Response> describe_head(onvif::Head& head, const onvif::Driver& driver, const std::stop_token& stop) {
  const auto status = head.status(stop);
  if (!status && status.error().fault != Fault::conflict) return std::unexpected(status.error());
  const auto presets = head.presets(stop);
  if (!presets && presets.error().fault != Fault::conflict) return std::unexpected(presets.error());
  json described{{"pan_tilt", head.turns()},
                 {"zoom", head.zooms()},
                 {"modes", json::array()},
                 {"moving", driver.is_moving() || (status && status->moving)},
                 {"position", status ? describe_position(status->position) : json()},
                 {"presets", json::array()}};
  for (const auto& [mode, kind] : move_modes) {
    if (head.can(kind)) described["modes"].push_back(mode);
  }
  for (const auto& preset : presets.value_or(std::vector<onvif::Preset>())) {
    described["presets"].push_back(describe_preset(preset));
  }
  return json_reply(described);
}

using HeadReply = std::function<Result<Response>(onvif::Head&, const onvif::Driver&, const std::stop_token&)>;

Result<HeadReply> read_new_preset(const Call& call) {
  BodyReader body(call.body, {"name"});
  const std::string typed = body.text("name", max_preset_name);
  const std::string name(trim(typed));
  if (name.empty() || !onvif::is_plain_text(typed)) body.refuse("name", "must be one line of text, and not blank");
  return body.give<HeadReply>([name](onvif::Head& head, const onvif::Driver&, const std::stop_token& stop) {
    return head.save_preset(name, stop).transform([](const auto& saved) {
      return json_reply(describe_preset(saved), 201);
    });
  });
}

Result<HeadReply> read_removal(const Call& call) {
  return read_token(call).transform([](const std::string& token) -> HeadReply {
    return [token](onvif::Head& head, const onvif::Driver&, const std::stop_token& stop) {
      return head.remove_preset(token, stop).transform([] { return Response{204}; });
    };
  });
}

void ask_head(const Backend& backend, const std::function<Result<HeadReply>(const Call&)>& read, const Call& call) {
  const auto exchange = call.exchange;
  const std::string& id = call.names.at("id");
  const auto target = find_target(backend, id);
  const auto reply = target.and_then([&](const auto&) { return read(call); });
  if (!reply) return exchange->respond(error_reply(reply.error()));
  const auto question = [exchange, reply = *reply](onvif::Head& head, const onvif::Driver& driver,
                                                   const std::stop_token& stop) {
    return reply(head, driver, stop).transform([&](Response response) { exchange->respond(std::move(response)); });
  };
  backend.onvif->ask(*target, question,
                     [exchange, id](const Error& error) { exchange->respond(camera_error(id, error)); });
}

}  // namespace

void add_ptz_routes(Router& router, const Backend& backend) {
  const auto moving = [&](std::function<Result<Move>(const Call&)> read) {
    return std::bind_front(steer, backend, std::move(read));
  };
  const auto asking = [&](std::function<Result<HeadReply>(const Call&)> read) {
    return std::bind_front(ask_head, backend, std::move(read));
  };
  router.add("POST", "/api/v1/cameras/{id}/ptz/move", moving(read_move));
  router.add("POST", "/api/v1/cameras/{id}/ptz/stop", moving([](const Call&) { return Move{Move::Kind::stop}; }));
  router.add("POST", "/api/v1/cameras/{id}/ptz/home", moving([](const Call&) { return Move{Move::Kind::home}; }));
  router.add("POST", "/api/v1/cameras/{id}/ptz/presets/{token}/recall", moving(read_recall));
  router.add("GET", "/api/v1/cameras/{id}/ptz", asking([](const Call&) { return HeadReply(describe_head); }));
  router.add("POST", "/api/v1/cameras/{id}/ptz/presets", asking(read_new_preset));
  router.add("DELETE", "/api/v1/cameras/{id}/ptz/presets/{token}", asking(read_removal));
}

}  // namespace watchword::server

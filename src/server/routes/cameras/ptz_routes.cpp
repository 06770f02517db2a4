// Pan, tilt and zoom.
#include "base/text.hpp"
#include "base/url.hpp"
#include "camera/onvif/service.hpp"
#include "server/routes/cameras/onvif_endpoint.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using onvif::Move;

/// In the order of Move::Kind.
constexpr std::array<std::string_view, 3> move_modes{"continuous", "relative", "absolute"};

void read_move(Input& in, Move& move) {
  in.body("mode", move.kind, {.required = true, .choices = move_modes});
  in.body("pan", move.axes.pan, {.about = "Right is positive", .least = -1, .most = 1});
  in.body("tilt", move.axes.tilt, {.about = "Up is positive", .least = -1, .most = 1});
  in.body("zoom", move.axes.zoom, {.about = "Closer is positive. An absolute one is from 0", .least = -1, .most = 1});
  in.require(move.kind != Move::Kind::absolute || move.axes.zoom.value_or(0) >= 0, "zoom",
             "must be a number from 0 to 1");
  in.body("speed", move.speed, {.least = 0.01, .most = 1});
  in.require(move.axes != onvif::Axes(), "pan", "or tilt or zoom is needed");
}

void read_preset_name(Input& in, std::string& name) {
  in.body("name", name, {.required = true, .most = 64});
  in.require(!trim(name).empty() && onvif::is_plain_text(name), "name", "must be one line of text, and not blank");
  name = std::string(trim(name));
}

void read_preset_token(Input& in, std::string& token) {
  in.read(Place::path, "token", token);
  if (token.size() > 256 || !onvif::is_plain_text(token))
    in.take_result<std::string>(token, fail(Fault::not_found, "there is no such preset"));
}

void describe_outcome(JsonObject& out, const onvif::Delivery& delivery) {
  static constexpr std::array<std::string_view, 2> outcomes{"sent", "replaced"};
  out.add("outcome", Choice{outcomes[delivery == onvif::Delivery::sent ? 0 : 1], outcomes},
          "`sent` once the camera has taken the command, or `replaced` if a later one came while it waited");
}

void describe_preset(JsonObject& out, const onvif::Preset& preset) {
  out.name("Preset");
  out.add("token", preset.token);
  out.add("name", preset.name);
}

void describe_position(JsonObject& out, const onvif::Axes& position) {
  out.add("pan", position.pan.value_or(0));
  out.add("tilt", position.tilt.value_or(0));
  out.add("zoom", position.zoom.value_or(0));
}

struct HeadState {
  bool turns = false;
  bool zooms = false;
  onvif::Status status;
  std::vector<onvif::Preset> presets;
  std::vector<std::string_view> modes;
};

void describe_head(JsonObject& out, const HeadState& head) {
  out.name("Ptz");
  out.add("pan_tilt", head.turns);
  out.add("zoom", head.zooms);
  out.add("modes", head.modes, "Of continuous, relative and absolute");
  out.add("moving", head.status.moving);
  out.add_or_null(head.status.position != onvif::Axes(), "position", head.status.position, describe_position);
  out.add("presets", head.presets, describe_preset);
}

/// A camera that refuses to give its position or its presets can still be steered.
Result<Response> show_head(onvif::Head& head, const onvif::Driver& driver, const std::stop_token& stop) {
  const auto status = head.status(stop);
  if (!status && status.error().fault != Fault::conflict) return std::unexpected(status.error());
  const auto presets = head.presets(stop);
  if (!presets && presets.error().fault != Fault::conflict) return std::unexpected(presets.error());
  HeadState state{head.turns(), head.zooms(), status.value_or(onvif::Status()),
                  presets.value_or(std::vector<onvif::Preset>())};
  state.status.moving |= driver.is_moving();
  for (std::size_t mode = 0; mode < move_modes.size(); ++mode) {
    if (head.can(static_cast<Move::Kind>(mode))) state.modes.push_back(move_modes[mode]);
  }
  return json_reply(to_json(state, describe_head));
}

Response camera_error(const std::string& id, Error error) {
  error.message = formatted("camera \"{}\": {}", id, error.message);
  return error_reply(error);
}

/// Steps and speeds are asked for in the upright picture, and a position in the camera's own terms.
Move as_mounted(Move move, int rotate) {
  if (move.kind != Move::Kind::continuous && move.kind != Move::Kind::relative) return move;
  for (int done = 0; done < rotate; done += 90)
    move.axes = {move.axes.tilt.transform([](double up) { return 0 - up; }), move.axes.pan, move.axes.zoom};
  return move;
}

/// A mask stays where it is in the picture, so any move would show what it hides.
Result<Move> move_to_send(const camera::Fleet& fleet, const std::string& id, const Move& move) {
  const auto snapshot = fleet.snapshot();
  const config::Camera* settings = snapshot->configuration.find_camera(id);
  if (move.kind == Move::Kind::stop || settings == nullptr) return move;
  if (settings->analysis.vision.privacy_masks.empty()) return as_mounted(move, settings->source.rotate);
  return fail(Fault::conflict,
              "camera \"{}\" has privacy masks, and moving it would show what they hide; to steer it, delete them and "
              "set masks in the camera itself",
              id);
}

struct Steering {
  using HeadReply = std::function<Result<Response>(onvif::Head&, const onvif::Driver&, const std::stop_token&)>;

  Result<onvif::Target> find_target(const std::string& id) const {
    const auto snapshot = fleet.snapshot();
    const auto camera = snapshot->find(id);
    if (!camera) return std::unexpected(camera.error());
    const config::Camera& settings = *snapshot->configuration.find_camera(id);
    if (settings.onvif.url.empty()) {
      return fail(Fault::conflict, "camera \"{}\" cannot be steered until it has an onvif_url", id);
    }
    const auto pause = [weak = std::weak_ptr(*camera)](MonoTime time) {
      if (const auto steered = weak.lock()) steered->pause_analysis_until(time);
    };
    return endpoint_of(settings, trust).transform([&](const onvif::Endpoint& endpoint) {
      return onvif::Target{id, endpoint, settings.onvif.profile, pause};
    });
  }

  void steer(const Call& call, const Move& asked) const {
    const auto target = find_target(call.id());
    const auto move = target.and_then([&](const auto&) { return move_to_send(fleet, call.id(), asked); });
    if (!move) return call.exchange->respond(error_reply(move.error()));
    onvif.move(*target, *move, [call](const Result<onvif::Delivery>& delivery) {
      call.exchange->respond(delivery ? json_reply(to_json(*delivery, describe_outcome))
                                      : camera_error(call.id(), delivery.error()));
    });
  }

  void ask(const Call& call, const HeadReply& reply) const {
    const auto target = find_target(call.id());
    if (!target) return call.exchange->respond(error_reply(target.error()));
    const auto question = [call, reply](onvif::Head& head, const onvif::Driver& driver, const std::stop_token& stop) {
      return reply(head, driver, stop).transform([&](Response response) {
        call.exchange->respond(std::move(response));
      });
    };
    onvif.ask(*target, question,
              [call](const Error& error) { call.exchange->respond(camera_error(call.id(), error)); });
  }

  void save_preset(const Call& call, const std::string& name) const {
    ask(call, [name](onvif::Head& head, const onvif::Driver&, const std::stop_token& stop) {
      return head.save_preset(name, stop).transform([](const auto& saved) {
        return json_reply(to_json(saved, describe_preset), 201);
      });
    });
  }

  void remove_preset(const Call& call, const std::string& token) const {
    ask(call, [token](onvif::Head& head, const onvif::Driver&, const std::stop_token& stop) {
      return head.remove_preset(token, stop).transform([] { return Response{204}; });
    });
  }

  void recall_preset(const Call& call, const std::string& token) const {
    steer(call, {.kind = Move::Kind::preset, .preset = token});
  }

  const camera::Fleet& fleet;
  onvif::Service& onvif;
  Trust trust;
};

}  // namespace

void add_ptz_routes(Router& router, const camera::Fleet& fleet, onvif::Service& onvif, const Trust& trust) {
  const Steering steering{fleet, onvif, trust};
  const auto ptz = [](const char* method, const std::string& path, const char* id, const char* summary,
                      int status = 200) {
    return live({method, "/api/v1/cameras/{id}/ptz" + path, Right::camera_admin, On::network, id, summary, {status}});
  };
  router.add(
      ptz("GET", "", "getPtz", "What the camera can do, where it points, and its presets; 409 if it cannot be steered"),
      [steering](const Call& call) { steering.ask(call, show_head); }, describe_head);
  router.add(
      ptz("POST", "/move", "moveCamera", "Pan, tilt or zoom; a continuous move stops 1.5 s after the last request"),
      read_move, std::bind_front(&Steering::steer, steering), describe_outcome);
  router.add(
      ptz("POST", "/stop", "stopCamera", "Stop moving"),
      [steering](const Call& call) { steering.steer(call, {Move::Kind::stop}); }, describe_outcome);
  router.add(
      ptz("POST", "/home", "sendCameraHome", "Go to the home position"),
      [steering](const Call& call) { steering.steer(call, {Move::Kind::home}); }, describe_outcome);
  router.add(ptz("POST", "/presets", "savePreset", "Save the position in the camera", 201), read_preset_name,
             std::bind_front(&Steering::save_preset, steering), describe_preset);
  router.add(ptz("POST", "/presets/{token}/recall", "recallPreset", "Go to a preset"), read_preset_token,
             std::bind_front(&Steering::recall_preset, steering), describe_outcome);
  router.add(ptz("DELETE", "/presets/{token}", "deletePreset", "Remove a preset from the camera"), read_preset_token,
             std::bind_front(&Steering::remove_preset, steering), no_content);
}

}  // namespace watchword::server

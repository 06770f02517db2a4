#include "config/schema.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/alert_schema.hpp"
#include "config/configuration.hpp"
#include "config/limits.hpp"
#include "config/shapes.hpp"
#include "config/sources.hpp"
#include "config/storage_schema.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

float read_fraction(const Field& field) { return static_cast<float>(field.number(0, 1)); }

/// A name is left for the model store to find; a path starts at the file's folder.
std::string read_model(const Field& field) {
  std::string model = field.text();
  if (!field.reading().folder) return model;
  const auto path = resolve_path(model, *field.reading().folder);
  const bool nested = model.contains('/');
  const bool onnx = model.ends_with(".onnx");
  std::error_code ignored;
  const bool is_path = model.starts_with('.') || model.starts_with("~/") || (nested && onnx) ||
                       ((nested || onnx) && std::filesystem::exists(path, ignored));
  return is_path ? field.respell(path.string()) : model;
}

std::string read_source(const Field& field) {
  std::string source = field.text();
  if (!field.reading().folder) return source;
  try {
    source = resolve_source(source, *field.reading().folder);
  } catch (const Refusal& refusal) {
    field.refuse(refusal.what());
  }
  if (!is_utf8(source)) field.refuse("lies in a folder whose name is not UTF-8; rename it");
  if (is_missing_file(source)) {
    field.warn(formatted("there is no file {}; a camera's address starts with rtsp:// or http://", source));
  }
  return field.respell(source);
}

std::string read_onvif_url(const Field& field) {
  std::string url = field.text();
  if (!url.contains("://")) url = field.respell("http://" + url);
  if (!is_camera_url(url) || !parse_url(url)->scheme.starts_with("http")) {
    field.refuse("must be a host, such as 192.168.1.20:8000, or an http:// or https:// address");
  }
  if (const auto fault = url_fault(url)) field.refuse(*fault);
  return url;
}

std::vector<Field::Key> loop_keys(Loop& loop, std::string& model) {
  const auto read_size = [&loop](const Field& value) {
    loop.size = value.integer(0, 4096);
    if (loop.size > 0 && loop.size < 32) value.refuse("must be at least 32 pixels, or 0 to let the model choose");
  };
  return {
      {"enabled", [&loop](const Field& value) { loop.enabled = value.flag(); }},
      {"model", [&model](const Field& value) { model = read_model(value); }},
      {"size", read_size},
      {"interval", [&loop](const Field& value) { loop.interval = value.duration(0s, 24h); }},
      {"min_score", [&loop](const Field& value) { loop.min_score = read_fraction(value); }},
      {"label_score", [&loop](const Field& value) { loop.label_score = read_fraction(value); }},
  };
}

void read_motion(const Field& field, Motion& motion) {
  field.read_keys({
      {"threshold", [&](const Field& value) { motion.threshold = value.integer(1, 255); }},
      {"min_area", [&](const Field& value) { motion.min_area = read_fraction(value); }},
      {"masks", [&](const Field& value) { motion.masks = read_masks(value); }},
  });
}

void read_tracker(const Field& field, Tracker& tracker) {
  field.read_keys({{"max_gap", [&](const Field& value) { tracker.max_gap = value.duration(0s, 1h); }}});
}

bool read_idle_frames(const Field& field) {
  const std::string name = to_lower(field.text());
  if (name != "all" && name != "keyframes") field.refuse("must be all or keyframes");
  return name == "keyframes";
}

Address read_listen(const Field& field) {
  const auto address = parse_address(field.text());
  if (!address) field.refuse(address.error().message);
  return *address;
}

std::string read_token(const Field& field) {
  std::string token = field.text();
  if (!std::ranges::all_of(token, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
    field.refuse("goes in an HTTP header, so it may hold only ASCII letters, digits and punctuation");
  }
  return token;
}

std::vector<std::string> read_hosts(const Field& field) {
  std::vector<std::string> hosts = field.words();
  for (std::string& host : hosts) {
    if (host.find_first_of("/ @*") != std::string::npos) field.refuse("takes bare names, such as nvr.example.org");
    host = to_lower(host);
  }
  return hosts;
}

std::vector<std::string> read_proxies(const Field& field) {
  std::vector<std::string> proxies = field.words();
  for (std::string& proxy : proxies) {
    const int family = proxy.contains(':') ? AF_INET6 : AF_INET;
    in6_addr address{};
    std::array<char, INET6_ADDRSTRLEN> spelled{};
    if (inet_pton(family, proxy.c_str(), &address) != 1) field.refuse("takes IP addresses, such as 10.0.0.5");
    proxy = inet_ntop(family, &address, spelled.data(), spelled.size());
  }
  return proxies;
}

Tls read_tls(const Field& field) {
  Tls tls;
  const auto file = [](std::filesystem::path& path) {
    return [&path](const Field& value) { path = resolve_path(value.text(), *value.reading().folder); };
  };
  field.read_keys({{.name = "certificate", .read = file(tls.certificate), .required = true},
                   {.name = "key", .read = file(tls.key), .required = true}});
  return tls;
}

Precision read_precision(const Field& field) {
  const std::string name = to_lower(field.text());
  if (name != "int8" && name != "float" && name != "float32") field.refuse("must be int8 or float");
  return name == "int8" ? Precision::int8 : Precision::exact;
}

infer::Device read_device(const Field& field) {
  const std::string name = to_lower(field.text());
  if (name != "cpu" && name != "cuda") field.refuse("must be cpu or cuda");
  return name == "cpu" ? infer::Device::cpu : infer::Device::cuda;
}

media::Hwaccel read_hwaccel(const Field& field) {
  const std::string text = field.text();
  const std::size_t colon = text.find(':');
  const std::string kind = to_lower(text.substr(0, colon));
  if (kind == "none" || kind == "off" || kind == "false") return {};
  if (kind != "vaapi" && kind != "cuda")
    field.refuse("must be none, vaapi or cuda, or name the device too, as in vaapi:/dev/dri/renderD129");
  return {kind, colon == std::string::npos ? "" : text.substr(colon + 1)};
}

/// A folder beside the file comes before a model of that name.
std::string read_speech_model(const Field& field) {
  const std::string model = read_model(field);
  const auto beside = resolve_path(model, *field.reading().folder);
  std::error_code ignored;
  return std::filesystem::is_directory(beside, ignored) ? beside.string() : model;
}

/// A port alone is on loopback.
Address read_service_address(const Field& field) {
  const auto address = parse_address((field.text().contains(':') ? "" : "127.0.0.1:") + field.text());
  if (!address) field.refuse("must be a port, or HOST:PORT such as 0.0.0.0:10300");
  return *address;
}

void read_speech(const Field& field, Server& server) {
  Speech& speech = server.speech;
  field.read_keys({
      {"enabled", [&](const Field& value) { speech.enabled = value.flag(); }},
      {"model", [&](const Field& value) { speech.model = read_speech_model(value); }},
      {"precision", [&](const Field& value) { speech.precision = read_precision(value); }},
      {"language", [&](const Field& value) { speech.language = value.text(); }},
      {"max_upload", [&](const Field& value) { speech.max_upload_bytes = value.size(); }},
      {"max_duration", [&](const Field& value) { speech.max_duration = value.duration(1s, 240h); }},
      {"max_spool", [&](const Field& value) { speech.max_spool_bytes = value.size(); }},
      {"max_jobs", [&](const Field& value) { speech.max_jobs = value.integer(1, 10'000); }},
      {"max_streams", [&](const Field& value) { speech.max_streams = value.integer(1, 1'000); }},
      {"max_wait", [&](const Field& value) { speech.max_wait = value.duration(100ms, 24h); }},
      {"short_first", [&](const Field& value) { speech.short_first = value.flag(); }},
      {"niceness", [&](const Field& value) { speech.niceness = value.integer(0, 19); }},
      {"grpc", [&](const Field& value) { server.grpc = read_service_address(value); }},
      {"wyoming", [&](const Field& value) { server.wyoming = read_service_address(value); }},
      {"wyoming_clients", [&](const Field& value) { server.wyoming_clients = value.words(); }},
  });
}

void read_cluster(const Field& field, Cluster& cluster) {
  field.read_keys({
      {"address", [&](const Field& value) { cluster.address = read_listen(value); }},
      {"agent", [&](const Field& value) { cluster.agent = read_service_address(value); }},
      {"drain", [&](const Field& value) { cluster.drain = value.duration(0s, 1h); }},
  });
}

/// A share that is not given makes way for one that is.
Shares read_shares(const Field& field) {
  std::optional<double> cameras;
  std::optional<double> speech;
  field.read_keys({{"cameras", [&](const Field& value) { cameras = value.fraction(); }},
                   {"speech", [&](const Field& value) { speech = value.fraction(); }}});
  const Shares usual;
  const Shares shares{cameras.value_or(std::min(usual.cameras, 1 - speech.value_or(0))),
                      speech.value_or(std::min(usual.speech, 1 - cameras.value_or(0)))};
  if (shares.cameras + shares.speech > 1 + 1e-9) field.refuse("cameras and speech add up to more than 100%");
  return shares;
}

void check_cameras(const Field& field) {
  for (const Field& camera : field.named(limits::cameras)) {
    if (const auto fault = id_fault(camera.name())) camera.refuse("a camera's id " + *fault);
    read_camera(camera);
  }
}

}  // namespace

Server default_server() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return {.node = name.data()};
}

Server read_file_settings(Node& root, Reading& reading, Alerts& alerts) {
  std::erase_if(root.children, [](const Node& child) { return child.key.starts_with("x-"); });
  Server server = default_server();
  Analysis checked;
  Field(root, reading)
      .read_keys({
          {"cameras", check_cameras},
          {"detector", [&](const Field& value) { read_detector(value, checked); }},
          {"alerts", [&](const Field& value) { read_alerts(value, alerts); }},
          {"listen", [&](const Field& value) { server.listen = read_listen(value); }},
          {"data", [&](const Field& value) { server.data = resolve_path(value.text(), *reading.folder); }},
          {"key_file", [&](const Field& value) { server.key_file = resolve_path(value.text(), *reading.folder); }},
          {"node", [&](const Field& value) { server.node = value.text(); }},
          {.name = "token", .read = [&](const Field& value) { server.token = read_token(value); }, .secret = true},
          {"hosts", [&](const Field& value) { server.hosts = read_hosts(value); }},
          {"proxies", [&](const Field& value) { server.proxies = read_proxies(value); }},
          {"tls", [&](const Field& value) { server.tls = read_tls(value); }},
          {.name = "database",
           .read = [&](const Field& value) { server.database = read_database(value); },
           .secret = true},
          {"speech", [&](const Field& value) { read_speech(value, server); }},
          {"device", [&](const Field& value) { server.device = read_device(value); }},
          {"hwaccel", [&](const Field& value) { server.hwaccel = read_hwaccel(value); }},
          {"cluster", [&](const Field& value) { read_cluster(value, server.cluster); }},
          {"shares", [&](const Field& value) { server.shares = read_shares(value); }},
          {"storage", [&](const Field& value) { read_storage(value, server.storage); }},
      });
  return server;
}

void read_detector(const Field& field, Analysis& analysis) {
  std::string model;
  std::string region_model;
  std::string sweep_model;
  const auto region = loop_keys(analysis.vision.region, region_model);
  auto sweep = loop_keys(analysis.vision.sweep, sweep_model);
  sweep.push_back({"tiles", [&](const Field& value) { analysis.vision.sweep.tiles = value.integer(1, 8); }});
  sweep.push_back({"delay", [&](const Field& value) { analysis.sweep_delay = value.duration(0s, 1min); }});
  field.read_keys({
      {"model", [&](const Field& value) { model = read_model(value); }},
      {"region", [&](const Field& value) { value.read_keys(region); }},
      {"sweep", [&](const Field& value) { value.read_keys(sweep); }},
  });
  if (!model.empty()) analysis.region_model = analysis.sweep_model = model;
  if (!region_model.empty()) analysis.region_model = region_model;
  if (!sweep_model.empty()) analysis.sweep_model = sweep_model;
}

Camera read_camera(const Field& field) {
  Camera camera;
  Source& source = camera.source;
  Vision& settings = camera.analysis.vision;
  field.read_keys({
      {.name = "url", .read = [&](const Field& value) { source.url = read_source(value); }, .required = true},
      {"analysis_url", [&](const Field& value) { source.analysis_url = read_source(value); }},
      {"username", [&](const Field& value) { source.username = value.exact_text(); }},
      {.name = "password", .read = [&](const Field& value) { source.password = value.exact_text(); }, .secret = true},
      {"onvif_url", [&](const Field& value) { camera.onvif.url = read_onvif_url(value); }},
      {"onvif_profile", [&](const Field& value) { camera.onvif.profile = value.text(); }},
      {"enabled", [&](const Field& value) { camera.enabled = value.flag(); }},
      {"labels", [&](const Field& value) { settings.labels = value.labels(); }},
      {"zones", [&](const Field& value) { settings.zones = read_zones(value); }},
      {"lines", [&](const Field& value) { settings.lines = read_lines(value); }},
      {"privacy_masks", [&](const Field& value) { settings.privacy_masks = read_privacy_masks(value); }},
      {"motion", [&](const Field& value) { read_motion(value, settings.motion); }},
      {"idle_frames", [&](const Field& value) { camera.analysis.idles_on_keyframes = read_idle_frames(value); }},
      {"tracker", [&](const Field& value) { read_tracker(value, settings.tracker); }},
      {"detector", [&](const Field& value) { read_detector(value, camera.analysis); }},
      {"record", [&](const Field& value) { camera.recording.mode = read_record_mode(value); }},
      {"recording", [&](const Field& value) { read_recording(value, camera.recording); }},
      {"storage", [&](const Field& value) { read_camera_storage(value, camera.recording.limits); }},
      {"transcribe", [&](const Field& value) { camera.transcription.enabled = value.flag(); }},
      {"language", [&](const Field& value) { camera.transcription.language = value.text(); }},
      {"watchwords", [&](const Field& value) { camera.transcription.watchwords = value.phrases(); }},
  });
  if (!camera.transcription.enabled && !camera.transcription.watchwords.empty())
    field.warn("its watchwords are heard only with `transcribe: true`");
  return camera;
}

}  // namespace watchword::config

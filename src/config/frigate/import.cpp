#include "config/frigate/import.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/field.hpp"
#include "config/frigate/document.hpp"

namespace watchword::config::frigate {
namespace {

/// A list of plain values, or of points, goes on one line.
void emit(YAML::Emitter& out, const Output& value) {
  if (value.is_object()) {
    out << YAML::BeginMap;
    for (const auto& [key, each] : value.items()) emit(out << YAML::Key << key << YAML::Value, each);
    out << YAML::EndMap;
  } else if (value.is_array()) {
    const bool of_polygons = !value.empty() && value.front().is_array() && value.front().front().is_array();
    out << (of_polygons ? YAML::Block : YAML::Flow) << YAML::BeginSeq;
    for (const Output& each : value) emit(out, each);
    out << YAML::EndSeq;
  } else {
    out << (value.is_string() ? value.get<std::string>() : value.dump());
  }
}

Output import_cameras(Document& file) {
  Output cameras = Output::object();
  for (const Node& from : members_of(node_at(file.root(), "cameras"))) {
    Output camera = Output::object();
    if (const auto fault = id_fault(from.key)) {
      file.leave_out(from, "a camera's id " + *fault);
    } else if (!carry_streams(file, from, camera)) {
      file.leave_out(from, "it has no stream that Watchword can read");
    } else {
      if (file.flag(node_at(&from, "enabled")) == false) camera["enabled"] = false;
      carry_scene(file, from, camera);
      carry_recording(file, from, camera);
      cameras[from.key] = std::move(camera);
    }
  }
  for (const Node& group : members_of(node_at(file.root(), "camera_groups"))) {
    for (const Node& member : members_of(node_at(&group, "cameras"))) {
      if (!cameras.contains(member.text) || name_fault(group.key)) continue;
      file.take(&member);
      cameras[member.text]["groups"].push_back(file.with_variables(group.key));
    }
  }
  return cameras;
}

Output import_broker(Document& file) {
  const Node* const mqtt = node_at(file.root(), "mqtt");
  if (file.flag(node_at(mqtt, "enabled")) == false) {
    file.take(mqtt);
    return {};
  }
  const std::string host(trim(file.text(node_at(mqtt, "host")).value_or("")));
  if (host.empty()) return {};
  const Node* const authorities = node_at(mqtt, "tls_ca_certs");
  if (authorities != nullptr) file.leave_out(*authorities, "name this file in SSL_CERT_FILE");
  const std::string port = file.text(node_at(mqtt, "port")).value_or("1883");
  Output broker{{"url", file.with_variables(formatted("{}://{}:{}", authorities != nullptr ? "mqtts" : "mqtt",
                                                      host.contains(':') ? "[" + host + "]" : host, port))}};
  for (const auto& [theirs, ours] : {std::pair{"user", "username"}, {"password", "password"}}) {
    if (const std::string text = file.text(node_at(mqtt, theirs)).value_or(""); !text.empty())
      broker[ours] = file.with_variables(text);
  }
  return broker;
}

}  // namespace

Result<Imported> import_file(const std::filesystem::path& file) try {
  FileEnd end;
  Document document(read_yaml(file, end));
  const auto listed = members_of(node_at(document.root(), "cameras"));
  if (std::ranges::none_of(listed, [](const Node& camera) { return node_at(&camera, "ffmpeg.inputs") != nullptr; })) {
    return fail(Fault::invalid, "{} has no camera with ffmpeg.inputs, so it is not from Frigate 0.8 or later",
                file.string());
  }
  document.take(node_at(document.root(), "version"));
  Output made{{"cameras", import_cameras(document)}};
  if (Output broker = import_broker(document); !broker.is_null()) made["alerts"]["mqtt"] = std::move(broker);
  if (const auto zone = document.text(node_at(document.root(), "ui.timezone")); zone && !zone->empty())
    made["alerts"]["time_zone"] = *zone;
  YAML::Emitter out;
  emit(out, made);
  return Imported{out.c_str(), document.notes(file.string())};
} catch (const Refusal& refusal) {
  return fail(Fault::invalid, "{}{}: {}", file.string(), refusal.line > 0 ? formatted(", line {}", refusal.line) : "",
              refusal.what());
}

}  // namespace watchword::config::frigate

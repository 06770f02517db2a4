#pragma once

#include "config/alert_settings.hpp"
#include "config/config.hpp"
#include "config/setting.hpp"

/// The declarations of all keys. Each binds its keys to the members of the struct that it is given.
namespace watchword::config {

/// The defaults, with this host's name.
Server default_server();

/// The whole file. Its cameras and detector are only checked, since the API's changes are laid over them first.
Value declare_file(Server& server, Alerts& alerts);

/// All but the id.
Value declare_camera(Camera& camera);
Value declare_detector(Analysis& analysis);

/// Reading adds to `alerts`.
Value declare_alert_settings(Alerts& alerts);

/// In the file's shape and in one standard spelling, with the secrets.
nlohmann::json spell_alerts(const Alerts& alerts);

/// These describe the keys and their defaults, and cannot read.
const Value& file_description();
const Value& camera_description();
const Value& alerts_description();

// The parts of those above.
Value declare_speech(Server& server);
Value declare_pools(Pools& pools);
Value declare_storage(Storage& storage);
Value declare_footage_limits(FootageLimits& limits);
Value declare_recording(Recording& recording);
Value declare_schedule(std::vector<TimeWindow>& schedule);
Value declare_modes(Modes& modes);
Value declare_visit_limits(events::VisitLimits& limits);
Value declare_masks(std::vector<Polygon>& masks);
/// One whose outline crosses itself hides all that lies between its points.
Value declare_privacy_masks(std::vector<Polygon>& masks);
/// These come sorted by name, since JSON keeps no order.
Value declare_zones(std::vector<Zone>& zones);
Value declare_lines(std::vector<Line>& lines);
/// Sorted by label.
Value declare_objects(std::vector<ObjectFilter>& filters);
Value declare_dismissed(std::vector<Dismissal>& dismissed);
Value declare_device(infer::Device& device);
/// Where a service listens. A port alone is on loopback.
Value declare_service_address(std::optional<Address>& address);

/// A name is left for the model store to find; a path starts at the file's folder.
std::string read_model(const Field& field);
/// Gives the name as the time zone database spells it.
std::string read_time_zone(const Field& field);

}  // namespace watchword::config

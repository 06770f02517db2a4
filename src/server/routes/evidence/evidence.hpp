#pragma once

#include <thread>

#include "archive/clips/masker.hpp"
#include "server/routes/routes.hpp"

/// What this folder's routes have in common.
namespace watchword::server {

/// The workers that encode exports and shared video.
using EvidenceWorkers = std::shared_ptr<archive::Masker>;

void add_export_route(Router& router, const Records& records, const config::SettingsStore& settings,
                      const EvidenceWorkers& workers);
void add_share_routes(Router& router, const Records& records, const config::SettingsStore& settings,
                      const access::Gate& gate, const EvidenceWorkers& workers);
void add_deletion_routes(Router& router, const Records& records);

/// Does `work` on a thread of its own, with this pause before each round.
std::jthread repeat_chore(const char* name, Duration pause, std::function<void()> work);

/// Fails unless the camera is there, or has left footage or events.
Result<> check_known_camera(const Records& records, const std::string& camera);

/// The part of a range that is past. Fails if there is none.
Result<TimeRange> past_part(TimeRange range);

}  // namespace watchword::server

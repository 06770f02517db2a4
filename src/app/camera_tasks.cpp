#include "app/camera_tasks.hpp"

#include "camera/onvif/notifications.hpp"
#include "camera/stream/publisher.hpp"
#include "server/routes/cameras/onvif_endpoint.hpp"

namespace watchword::app {
namespace {

void take_notice(const camera::Fleet& fleet, const config::Camera& settings, onvif::Notice notice) {
  const auto camera = fleet.snapshot()->find(settings.id);
  if (!camera) return;
  (*camera)->wake("its own events tell of something");
  const bool rings = notice == onvif::Notice::doorbell;
  if (rings || settings.onvif.events == config::Onvif::Events::all)
    std::ignore = (*camera)->trigger(rings ? "doorbell" : "motion");
}

}  // namespace

Supervisor::Tasks restreaming_tasks(const camera::Fleet& fleet, const access::Accounts& accounts,
                                    const std::string& url) {
  Supervisor::Tasks tasks;
  for (const access::Link& link : url.empty() ? std::vector<access::Link>() : accounts.snapshot()->list.all_links()) {
    if (link.kind != access::Link::Kind::stream || !link.cameras || link.cameras->empty()) continue;
    const std::string id = *link.cameras->begin();
    const auto camera = fleet.snapshot()->find_with_picture(id);
    if (!camera || (*camera)->status().state != camera::State::online) continue;
    const camera::WatchPackets watch = [&fleet, id](std::unique_ptr<camera::LivePackets::Reader> reader) {
      if (const auto found = fleet.snapshot()->find(id)) (*found)->live().watch(std::move(reader));
    };
    const auto format = (*camera)->live().format();
    const bool can_be_sent = !format || !format->codec_string.empty();
    const auto publish = [=, address = url + "/" + link.restream_path()](const auto& stop,
                                                                         const auto& works) -> Result<> {
      if (!can_be_sent) return fail(Fault::conflict, "only H.264 and H.265 can be passed on");
      return camera::publish_rtsp(watch, address, stop, works);
    };
    tasks[formatted("{} {}", link.id, can_be_sent)] = {
        publish,
        {"restream.failing", id, link.id, formatted("Camera \"{}\" cannot be published to restream_url", id),
         "Check that MediaMTX runs there, and lets this server publish.", Problem::Severity::warning}};
  }
  return tasks;
}

Supervisor::Tasks onvif_event_tasks(const camera::Fleet& fleet, const Trust& trust) {
  Supervisor::Tasks tasks;
  for (const auto snapshot = fleet.snapshot(); const config::Camera& settings : snapshot->configuration.cameras()) {
    if (settings.onvif.events == config::Onvif::Events::none || settings.onvif.url.empty()) continue;
    const auto camera = snapshot->find(settings.id);
    if (!camera || (*camera)->status().state == camera::State::stopped) continue;
    const auto follow = [&fleet, settings, trust](const auto& stop, const auto& works) {
      return server::endpoint_of(settings, trust).and_then([&](const onvif::Endpoint& endpoint) {
        return onvif::follow_notifications(endpoint, stop, works,
                                           std::bind_front(take_notice, std::cref(fleet), settings));
      });
    };
    const config::Source& source = settings.source;
    tasks[formatted("{}\n{}\n{}\n{}\n{}\n{}", settings.id, settings.onvif.url, source.url, source.username,
                    source.password, std::to_underlying(settings.onvif.events))] = {
        follow,
        {"camera.onvif_events", settings.id, "",
         formatted("The doorbell and motion of camera \"{}\" are not heard of", settings.id),
         "Check its ONVIF address and login, or set its onvif_events to none.", Problem::Severity::warning}};
  }
  return tasks;
}

}  // namespace watchword::app

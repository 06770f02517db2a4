#include <sys/resource.h>

#include "alerts/health_alerts.hpp"
#include "alerts/service.hpp"
#include "app/camera_tasks.hpp"
#include "app/node.hpp"
#include "app/pool_settings.hpp"
#include "app/saved_changes.hpp"
#include "app/setup.hpp"
#include "app/signals.hpp"
#include "base/log.hpp"
#include "camera/onvif/service.hpp"
#include "cluster/remote_footage.hpp"
#include "review/mode_service.hpp"
#include "sched/cores.hpp"
#include "search/describer.hpp"
#include "server/routes/api.hpp"
#include "server/routes/system/monitoring.hpp"
#include "store/setting_watch.hpp"
#include "store/track_numbers.hpp"

namespace watchword::app {
namespace {

/// The usual limit of 1024 would let clients take the descriptors that cameras need.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::string viewer_address(const config::Server& settings) {
  const config::Address& address = settings.listen;
  const bool any = address.host == "0.0.0.0" || address.host == "::";
  return formatted("{}://{}/", settings.tls ? "https" : "http",
                   spell_address({any ? "localhost" : address.host, address.port}));
}

Result<> secure(server::HttpServer& server, const config::Server& settings, const access::Gate& gate) {
  const Result<> guarded =
      server.on_loopback() ? Result<>() : gate.check_exposure("the cameras on " + settings.listen.host);
  return guarded.and_then([&] { return settings.tls ? server.use_tls(*settings.tls) : Result<>(); });
}

Result<config::Configuration> read_declared(const Options& options) {
  return read_configuration(options).and_then([&](const auto& read) { return read.with_sources(options.inputs); });
}

void reload_settings(const Options& options, config::SettingsStore& store, archive::Archive& archive,
                     const PoolSettings& pools) {
  const auto changed = read_declared(options).and_then([&](const config::Configuration& declared) {
    return store.change([&](const config::Configuration& running) { return running.reloaded(declared); });
  });
  if (!changed) return log::error("the settings stay as they were: {}", changed.error().message);
  archive.storage().configure(changed->server().storage);
  pools.apply(changed->server().pools);
  for (const std::string& warning : changed->warnings()) log::warning("{}", warning);
  log::info("the configuration is reloaded");
}

/// A camera with no zone or line is not marked, so that those drawn after it has been aimed work at once.
Result<> save_away(config::SettingsStore& store, const std::string& id, bool away) {
  const config::Configuration now = store.current();
  const config::Camera* camera = now.find_camera(id);
  if (camera == nullptr || camera->analysis.away_from_home == away) return {};
  if (away && camera->analysis.vision.zones.empty() && camera->analysis.vision.lines.empty()) return {};
  const Json patch = {{"away_from_home", away ? Json(true) : Json()}};
  return store.change([&](const config::Configuration& latest) { return latest.patch_camera(id, patch); })
      .transform([](const config::Configuration&) {});
}

void reload_certificate(const config::Server& settings, server::HttpServer& http, SpeechListeners& listeners,
                        Node& node) {
  if (!settings.tls) return;
  const auto pin = http.use_tls(*settings.tls).and_then([&] { return listeners.use_tls(*settings.tls); }).and_then([&] {
    return certificate_pin(settings);
  });
  if (!pin) return log::error("the certificate stays as it was: {}", pin.error().message);
  node.reporter().set_pin(*pin);
  node.take_change();
}

/// Makes the key that signs links before the first message needs it. Without one, the keys report a problem.
void prepare_keys(alerts::Keys& keys, const config::Configuration& configuration) {
  const config::Alerts& alerts = configuration.alerts();
  std::ignore = keys.refresh(alerts.mqtt || !alerts.webhooks.empty());
}

/// What `serve` has opened before it reads the saved settings.
struct Foundation {
  const Options& options;
  const config::Server& settings;
  int cores;
  server::HttpServer& http;
  store::Database& database;
  const access::Gate& gate;
  access::Usage& usage;
  const std::shared_ptr<DiskBudget>& budget;
  speech::Service* speech;
  SpeechListeners& listeners;
};

/// Each part is built from those before it, and so goes before them too. Cameras start after the last step that can
/// fail.
Result<> run_until_signal(const Foundation& foundation, const config::Configuration& declared,
                          const sigset_t& stop_signals) {
  const auto& [options, settings, cores, http, database, gate, usage, budget, speech, listeners] = foundation;

  // Settings, and what is stored.
  SavedChanges saved(database, settings);
  const auto configuration = saved.load(declared);
  if (!configuration) return std::unexpected(configuration.error());
  const infer::ModelStore models = model_store(options);
  alerts::Keys keys(database, settings.key_file.empty() ? settings.data / "secrets.key" : settings.key_file);
  prepare_keys(keys, *configuration);
  config::SettingsStore store(
      *configuration,
      [&](const config::Configuration& before, const config::Configuration& after) {
        return check_change(models, before, after).and_then([&] { return saved.save(after); }).transform([&] {
          prepare_keys(keys, after);
        });
      },
      std::bind_front(&SavedChanges::catch_up, &saved));
  Signal<events::Event> raised;
  Signal<std::string, camera::Observation> observed;
  Signal<store::Entry> stored;
  Signal<> cameras_changed;
  const std::shared_ptr<cluster::Directory> nodes = cluster::open_directory(database);
  const auto opened = archive::Archive::open(settings.data, settings.storage, database, std::cref(cameras_changed),
                                             budget, nodes ? cluster::remote_footage(nodes) : nullptr);
  if (!opened) return std::unexpected(opened.error());
  archive::Archive& archive = **opened;
  access::CertificatePins certificates(database);
  if (Result<> read = certificates.refresh(); !read) return read;
  camera::History history(database, std::bind_front(&access::Accounts::revoke_camera, &gate.accounts()));
  if (Result<> known = history.open(configuration->cameras(), gate.accounts().snapshot()->list.named_cameras()); !known)
    return known;
  const auto agent = start_agent(settings, speech);
  if (!agent) return std::unexpected(agent.error());
  const auto pin = certificate_pin(settings);
  if (!pin) return std::unexpected(pin.error());

  // Cameras, and the way of their events.
  server::LiveFeed feed;
  store::TrackNumbers track_numbers(database);
  camera::Fleet fleet(store, cores,
                      [&](const std::string& name, const infer::ProgressCallback& progress, std::stop_token stop) {
                        return vision::load_detector(models, name, settings.detector_device, 1, progress,
                                                     std::move(stop));
                      },
                      {.event = std::cref(raised),
                       .observation = std::cref(observed),
                       .cameras_changed = std::cref(cameras_changed),
                       .is_tuned = std::bind_front(&server::LiveFeed::is_tuned, &feed),
                       .next_track_number = std::bind_front(&store::TrackNumbers::next, &track_numbers),
                       .trust = certificates.trust()},
                      archive, history,
                      {.speech = speech,
                       .event = std::cref(raised),
                       .caption = std::bind_front(&server::LiveFeed::publish_caption, &feed),
                       .watched = std::bind_front(&server::LiveFeed::is_followed, &feed),
                       .changed = std::cref(cameras_changed),
                       .folder = settings.data / "sound",
                       .has_room = [&](std::uint64_t bytes) { return budget->check(bytes).has_value(); }});
  review::ModeService modes(database, store);
  const auto apply_mode = [&](const review::ModeState& state) {
    const config::Mode& mode = state.settings();
    fleet.restrict({mode.no_recording, mode.no_listening, mode.cameras_off});
    feed.publish_mode_changed();
  };
  apply_mode(*modes.state());
  const Subscription mode_news = modes.subscribe(apply_mode);
  if (Result<> read = modes.refresh(); !read) return read;
  alerts::Devices devices(database, gate, settings.token);
  if (Result<> read = devices.refresh(); !read) log::warning("{}", read.error().message);
  alerts::Service alerts(database, store, fleet, modes, keys, devices, viewer_address(settings));
  const Subscription mode_alerts = modes.subscribe([&](const review::ModeState&) { alerts.take_change(); });
  const std::array listeners_of_stored{stored.subscribe(std::bind_front(&server::LiveFeed::publish_event, &feed)),
                                       stored.subscribe(std::bind_front(&alerts::Service::take_stored, &alerts))};
  store::EventWriter event_writer(database, std::cref(stored), std::bind_front(&DiskBudget::has_room, budget),
                                  {.find_alerts = std::bind_front(&alerts::Service::alerts_for, &alerts),
                                   .grouping = std::bind_front(&review::ModeService::grouping, &modes),
                                   .add_messages = std::bind_front(&alerts::Service::add_messages, &alerts),
                                   .announce = [&](const events::Visit& visit) {
                                     feed.publish_visit(visit);
                                     alerts.take_visit(visit);
                                   }});
  const std::array subscriptions{
      raised.subscribe(std::bind_front(&archive::Archive::note, &archive)),
      raised.subscribe(
          [&](const events::Event& event) { event_writer.submit(event, nodes ? nodes->epoch_of(event.camera) : 0); }),
      observed.subscribe(std::bind_front(&server::LiveFeed::publish_tracks, &feed)),
      observed.subscribe([&](const std::string& camera, const camera::Observation& seen) {
        event_writer.note_seen(camera, to_utc(seen.time), seen.motion, seen.tracks, seen.portrait);
      }),
      cameras_changed.subscribe(std::bind_front(&server::LiveFeed::publish_cameras_changed, &feed)),
      cameras_changed.subscribe(std::bind_front(&alerts::Service::take_change, &alerts))};
  const store::SettingWatch watch(database, [&] {
    return gate.accounts()
        .refresh()
        .and_then([&] { return certificates.refresh(); })
        .and_then([&] { return store.catch_up(); })
        .and_then([&] { return modes.refresh(); })
        .and_then([&] { return fleet.refresh_history(); })
        .and_then([&] { return devices.refresh(); })
        .transform([&] {
          prepare_keys(keys, store.current());
          alerts.take_change();
        });
  });
  overload::Governor governor(fleet, speech, settings.shares);
  onvif::Service onvif([&](const std::string& id) { return fleet.snapshot()->find(id).has_value(); },
                       std::bind_front(save_away, std::ref(store)));
  const Supervisor restreaming("restream",
                               [&] { return restreaming_tasks(fleet, gate.accounts(), settings.restream_url); });
  const Supervisor onvif_events("onvif-events", [&] { return onvif_event_tasks(fleet, certificates.trust()); });
  Node node(settings, database, nodes, fleet, {fleet, archive, governor, speech}, *pin, cores);
  const Subscription node_news = cameras_changed.subscribe(std::bind_front(&Node::take_change, &node));
  server::Monitoring monitoring(
      {fleet, archive, database, event_writer, alerts, onvif, governor, speech, node.batches(), nodes.get()},
      node.reporter(), [&] {
        Problems problems = saved.problems();
        std::ranges::move(review::mode_problems(store.current()), std::back_inserter(problems));
        for (const Supervisor* each : {&restreaming, &onvif_events})
          std::ranges::move(each->problems(), std::back_inserter(problems));
        return problems;
      });
  alerts::HealthAlerts health_alerts(database, {std::bind_front(&server::Monitoring::problems_to_tell, &monitoring),
                                                std::bind_front(&alerts::Service::situation, &alerts),
                                                std::bind_front(&alerts::Service::take_fired, &alerts)});
  search::Describer describer(database, stored, monitoring.add_stage("describe"));

  // The API.
  const server::Guard guard(settings, gate, http.on_loopback());
  server::OpenRequests open_requests(guard);
  const auto relay = nodes ? std::make_unique<server::Relay>(http, *nodes, fleet, feed, open_requests) : nullptr;
  const server::Records records{database, archive, fleet, nodes.get()};
  server::Router router;
  PoolSettings pools;
  pools.add("database", router.workers(server::On::database).pool());
  pools.add("disk", router.workers(server::On::disk).pool());
  if (speech != nullptr) pools.add("speech", speech->workers());
  pools.apply(settings.pools);
  add_camera_routes(router, store, fleet, nodes.get());
  add_picture_routes(router, fleet);
  add_video_route(router, fleet);
  add_stream_routes(router, fleet);
  add_link_routes(router, fleet, gate.accounts());
  add_live_route(router, fleet, feed, relay.get());
  add_tuning_route(router, fleet);
  add_probe_route(router, store, fleet, certificates.trust());
  add_onvif_routes(router, onvif, certificates.trust());
  add_ptz_routes(router, fleet, onvif, certificates.trust());
  add_event_routes(router, database);
  add_dismissal_routes(router, records, store);
  add_count_route(router, database);
  add_recording_routes(router, records);
  add_timeline_route(router, records);
  add_star_routes(router, records);
  add_clip_routes(router, records, monitoring.add_stage("mask.footage"));
  add_visit_routes(router, records);
  add_preview_route(router, records, monitoring.add_stage("previews"));
  add_mode_routes(router, modes);
  add_track_routes(router, records, describer);
  add_change_routes(router, records, monitoring.add_stage("changes"));
  add_evidence_routes(router, records, store, gate, monitoring.add_stage("exports"));
  add_speech_routes(router, speech, settings.wyoming.has_value());
  add_openai_routes(router, speech);
  add_realtime_route(router, speech);
  add_subtitle_route(router, speech);
  add_batch_routes(router, store, database, speech, node.batches());
  add_status_routes(router, monitoring, node.draining());
  add_metrics_route(router, monitoring);
  add_node_routes(router, records, node.reporter(), node.draining());
  add_alert_routes(router, store, alerts, database);
  add_session_routes(router, guard);
  add_user_routes(router, gate, usage);
  add_certificate_routes(router, certificates);
  add_viewer_routes(router, settings.frame_origins);
  const server::Api api(http, settings.tls.has_value(), guard, open_requests, router, relay.get(), keys);
  print_line("Viewer: {}", viewer_address(settings));

  wait_for_stop([&] {
    reload_settings(options, store, archive, pools);
    reload_certificate(settings, http, listeners, node);
  });
  listeners.announce_stop();
  node.drain(agent->get(), stop_signals);
  log::info("stopping");
  exit_soon_whatever_hangs();
  health_alerts.stop();
  monitoring.stop();
  onvif.request_stop();
  governor.stop();
  store.close();
  fleet.stop();
  archive.stop();
  listeners.drain();
  http.stop();
  event_writer.flush(exit_soon_whatever_hangs);
  node.leave();
  alerts.stop();
  return {};
}

}  // namespace

Result<> serve(const Options& typed) {
  // Named here, so that a file which has gone is an error at a reload, and not an empty configuration.
  Options options = typed;
  options.config = configuration_file(typed);
  const auto given = read_declared(options);
  if (!given) return std::unexpected(given.error());
  config::Server settings = server_settings(*given, options);
  const int cores = options.threads > 0 ? options.threads : sched::usable_cores();

  const sigset_t stop_signals = hold_signals();
  raise_descriptor_limit();
  if (auto usable = use_accelerators(settings); !usable) return usable;
  // The HTTP server's connections hold uploads and streams, so this outlives it.
  std::unique_ptr<speech::Service> speech;
  const auto http = server::HttpServer::listen(settings.listen);
  if (!http) return std::unexpected(http.error());
  settings.listen.port = (*http)->port();

  const auto database = store::Database::open(settings.data, settings.database);
  if (!database) return std::unexpected(database.error());
  access::Accounts accounts(**database);
  const auto gate = std::make_shared<access::Gate>(settings.token, accounts);
  if (auto safe = accounts.refresh().and_then([&] { return secure(**http, settings, *gate); }); !safe) return safe;

  const auto budget = std::make_shared<DiskBudget>(settings.data);
  access::Usage usage(**database, accounts);
  speech = start_speech(options, settings, cores, budget, usage);
  const auto listeners = SpeechListeners::start(settings, speech.get(), gate);
  if (!listeners) return std::unexpected(listeners.error());
  return run_until_signal(
      {options, settings, cores, **http, **database, *gate, usage, budget, speech.get(), **listeners}, *given,
      stop_signals);
}

}  // namespace watchword::app

#include <sys/resource.h>

#include "alerts/service.hpp"
#include "app/node.hpp"
#include "app/saved_changes.hpp"
#include "app/setup.hpp"
#include "app/signals.hpp"
#include "app/speech_server.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "camera/onvif/service.hpp"
#include "cluster/directory.hpp"
#include "sched/cores.hpp"
#include "server/routes/api.hpp"
#include "server/routes/health.hpp"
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

std::set<std::string> cameras_granted(const access::Accounts& accounts) {
  std::set<std::string> granted;
  for (const auto snapshot = accounts.snapshot(); const auto& user : snapshot->list.users) {
    if (user.rights.cameras) granted.insert(user.rights.cameras->begin(), user.rights.cameras->end());
  }
  return granted;
}

Result<config::Configuration> read_declared(const Options& options) {
  return read_configuration(options).and_then([&](const auto& read) { return read.with_sources(options.inputs); });
}

void reload(const Options& options, camera::Fleet& fleet, archive::Archive& archive) {
  const auto changed = read_declared(options).and_then([&](const config::Configuration& declared) {
    return fleet.change([&](const config::Configuration& running) { return running.reloaded(declared); });
  });
  if (!changed) return log::error("the settings stay as they were: {}", changed.error().message);
  const config::Configuration& configuration = (*changed)->configuration;
  archive.storage().configure(configuration.server().storage);
  for (const std::string& warning : configuration.warnings()) log::warning("{}", warning);
  log::info("the configuration is reloaded");
}

/// The parts are declared so that each outlives those that use it.
Result<> run_until_signal(const Options& options, const config::Configuration& declared, const config::Server& settings,
                          server::HttpServer& server, store::Database& database, SpeechServer& speech,
                          const access::Gate& gate, const std::shared_ptr<DiskBudget>& budget,
                          const sigset_t& stop_signals) {
  SavedChanges saved(database, settings);
  const auto configuration = saved.load(declared);
  if (!configuration) return std::unexpected(configuration.error());
  const infer::ModelStore models = model_store(options);
  const int cores = options.threads > 0 ? options.threads : sched::usable_cores();
  Node node(settings, database, speech, cores);
  server::LiveFeed feed;
  alerts::Service alerts(database);
  store::EventWriter event_writer(
      database,
      [&](const store::Event& event) {
        feed.publish_event(event);
        alerts.take_stored(event);
      },
      std::bind_front(&DiskBudget::has_room, budget));
  store::TrackNumbers track_numbers(database);
  const auto cameras_changed = [&] {
    feed.publish_cameras_changed();
    alerts.take_change();
    node.take_change();
  };
  const auto observe = [&](const std::string& camera, const camera::Observation& observation) {
    feed.publish_tracks(camera, observation);
    event_writer.note_seen(camera, to_utc(observation.time), observation.motion,
                           camera::describe_confirmed(observation.tracks));
  };
  const auto opened = archive::Archive::open(settings.data, settings.storage, database, cameras_changed, budget);
  if (!opened) return std::unexpected(opened.error());
  archive::Archive& archive = **opened;
  const auto raise = [&](store::Event event) {
    archive.note(event);
    node.stamp(event);
    event_writer.submit(std::move(event));
  };
  access::CertificatePins certificates(database);
  if (Result<> read = certificates.refresh(); !read) return read;
  camera::History history(database, std::bind_front(&access::Accounts::revoke_camera, gate.accounts()));
  if (Result<> known = history.open(configuration->cameras(), cameras_granted(*gate.accounts())); !known) return known;
  camera::Fleet fleet(
      *configuration, cores,
      [&](const std::string& name, const infer::ProgressCallback& progress, std::stop_token stop) {
        return vision::load_detector(models, name, settings.detector_device, 1, progress, std::move(stop));
      },
      [&](const config::Configuration& before, const config::Configuration& after) {
        return check_change(models, before, after).and_then([&] { return saved.save(after); });
      },
      {.event = raise,
       .observation = observe,
       .cameras_changed = cameras_changed,
       .is_tuned = std::bind_front(&server::LiveFeed::is_tuned, &feed),
       .next_track_number = std::bind_front(&store::TrackNumbers::next, &track_numbers),
       .trust = certificates.trust()},
      archive, history,
      {.speech = speech.service(),
       .event = raise,
       .caption = std::bind_front(&server::LiveFeed::publish_caption, &feed),
       .watched = std::bind_front(&server::LiveFeed::is_followed, &feed),
       .changed = cameras_changed,
       .folder = settings.data / "sound",
       .has_room = [budget](std::uint64_t bytes) { return budget->check(bytes).has_value(); }},
      {.catch_up = std::bind_front(&SavedChanges::catch_up, &saved),
       .here = node.shares_cameras() ? std::optional(camera::Fleet::Ids()) : std::nullopt});
  const store::SettingWatch watch(database, [&] {
    return gate.accounts()->refresh().and_then([&] { return certificates.refresh(); }).and_then([&] {
      return fleet.catch_up();
    });
  });
  overload::Governor governor(fleet, speech.service(), settings.shares);
  onvif::Service onvif([&](const std::string& id) { return fleet.snapshot()->find(id).has_value(); });
  server::Backend backend{fleet, database, archive, event_writer, feed, governor, speech.service(), &alerts, &onvif};
  backend.certificates = &certificates;
  if (Result<> joined = node.start(backend); !joined) return joined;
  server::ProblemFinder finder(backend, [&] { return saved.problems(); });
  health::Monitor health([&] {
    Problems problems = finder.find();
    node.report(problems);
    if (backend.nodes != nullptr) std::ranges::copy(backend.nodes->problems(), std::back_inserter(problems));
    return problems;
  });
  backend.health = &health;
  const server::Api api(server, settings, backend, &gate);
  alerts.start(fleet, viewer_address(settings));
  print_line("Viewer: {}", viewer_address(settings));

  wait_for_stop([&] {
    reload(options, fleet, archive);
    if (!settings.tls) return;
    const Result<> renewed =
        server.use_tls(*settings.tls).and_then([&] { return speech.use_tls(*settings.tls); }).and_then([&] {
          return node.announce_certificate();
        });
    if (!renewed) log::error("the certificate stays as it was: {}", renewed.error().message);
  });
  node.drain(fleet, stop_signals);
  log::info("stopping");
  exit_soon_whatever_hangs();
  health.stop();
  onvif.request_stop();
  governor.stop();
  fleet.stop();
  archive.stop();
  speech.drain();
  server.stop();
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

  const sigset_t stop_signals = hold_signals();
  raise_descriptor_limit();
  if (auto usable = use_accelerators(settings); !usable) return usable;
  SpeechServer speech;  // The HTTP server's connections hold uploads and streams, so this outlives it.
  const auto server = server::HttpServer::listen(settings.listen);
  if (!server) return std::unexpected(server.error());
  settings.listen.port = (*server)->port();

  const auto database = store::Database::open(settings.data, settings.database);
  if (!database) return std::unexpected(database.error());
  access::Accounts accounts(**database);
  const auto gate = std::make_shared<access::Gate>(settings.token, &accounts);
  if (auto safe = accounts.refresh().and_then([&] { return secure(**server, settings, *gate); }); !safe) return safe;

  const auto budget = std::make_shared<DiskBudget>(settings.data);
  const Result<> outcome = speech.start(options, settings, gate, budget).and_then([&] {
    return run_until_signal(options, *given, settings, **server, **database, speech, *gate, budget, stop_signals);
  });
  speech.stop_listening();
  return outcome;
}

}  // namespace watchword::app

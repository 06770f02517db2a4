#include "camera/fleet.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/wait.hpp"
#include "camera/problems.hpp"

namespace watchword::camera {
namespace {

// Under load the kernel serves frames first, then regions, then sweeps, and starves none of them.
constexpr int region_niceness = 5;
constexpr int sweep_niceness = 10;

std::set<std::string> models_in_use(const config::Configuration& configuration) {
  // A new server gets its model while its user is still typing the first camera's address.
  if (configuration.cameras().empty()) return models_needed(configuration.default_analysis());
  std::set<std::string> names;
  for (const config::Camera& camera : configuration.cameras()) names.merge(models_needed(camera.analysis));
  return names;
}

}  // namespace

Result<std::shared_ptr<Camera>> Fleet::Snapshot::find(std::string_view id) const {
  const auto found = std::ranges::find(cameras, id, &Camera::id);
  if (found == cameras.end()) return fail(Fault::not_found, "there is no camera \"{}\"", id);
  return *found;
}

Result<std::shared_ptr<Camera>> Fleet::Snapshot::find_with_picture(std::string_view id) const {
  return find(id).and_then([](const std::shared_ptr<Camera>& camera) {
    return camera->check_has_picture().transform([&] { return camera; });
  });
}

Fleet::Fleet(config::SettingsStore& settings, int cores, LoadDetector load, Outputs outputs, archive::Archive& archive,
             History& history, audio::Services audio)
    : frames_("frames", cores),
      regions_("regions", cores, region_niceness),
      sweeps_("sweeps", std::max(1, cores / 2), sweep_niceness),
      masking_("mask-live", cores, region_niceness),
      samples_("samples", cores, region_niceness),
      models_(std::move(load)),
      services_{frames_, regions_, sweeps_, std::bind_front(&ModelPool::find, &models_), std::move(outputs),
                {},      masking_, samples_},
      archive_(archive),
      history_(history),
      audio_(std::move(audio)) {
  apply(settings.current());
  subscription_ = settings.subscribe([this](const config::Configuration& configuration) {
    const std::scoped_lock lock(change_mutex_);
    if (!stopped_) apply(configuration);
  });
  expiring_ = std::jthread([this](const std::stop_token& stop) {
    while (sleep_until(mono_now() + std::chrono::hours(1), stop)) {
      const std::scoped_lock lock(change_mutex_);
      expire_sound(snapshot()->configuration);
    }
  });
}

void Fleet::expire_sound(const config::Configuration& configuration) const {
  std::vector<std::string> ids;
  std::ranges::transform(configuration.cameras(), std::back_inserter(ids), &config::Camera::id);
  if (!audio_.folder.empty()) audio::keep_sound_of(audio_.folder, ids);
}

Result<> Fleet::refresh_history() {
  const std::scoped_lock lock(change_mutex_);
  if (stopped_) return {};
  return history_.refresh().transform([&] { configure_archive(snapshot()->configuration); });
}

void Fleet::place(std::optional<Ids> here) {
  const std::scoped_lock lock(change_mutex_);
  if (stopped_ || here_ == here) return;
  here_ = std::move(here);
  apply(config::Configuration(snapshot()->configuration));
}

void Fleet::restrict(Restrictions restrictions) {
  const std::scoped_lock lock(change_mutex_);
  if (stopped_ || restrictions_ == restrictions) return;
  restrictions_ = std::move(restrictions);
  apply(config::Configuration(snapshot()->configuration));
}

config::Camera Fleet::restricted(config::Camera settings) const {
  const auto is_among = [&](const std::vector<std::string>& ids) { return std::ranges::contains(ids, settings.id); };
  if (is_among(restrictions_.no_recording)) settings.recording.mode = config::RecordMode::manual;
  if (is_among(restrictions_.no_listening)) settings.recording.sound = settings.transcription.enabled = false;
  if (is_among(restrictions_.off)) settings.enabled = false;
  return settings;
}

void Fleet::stop() {
  const std::scoped_lock lock(change_mutex_);
  stopped_ = true;
  const auto running = snapshot();
  for (const auto& camera : running->cameras) camera->request_stop();
  for (const auto& camera : running->cameras) camera->disconnect();
}

std::shared_ptr<const Fleet::Snapshot> Fleet::snapshot() const {
  const std::scoped_lock lock(snapshot_mutex_);
  return snapshot_;
}

std::vector<Polygon> Fleet::masks(const std::string& camera, TimeRange range) const {
  // Another node's file may say otherwise, and have been stored last.
  const auto now = snapshot();
  return history_.past()->masks(camera, range, now->configuration.find_camera(camera));
}

std::vector<Polygon> Fleet::live_masks(const config::Camera& settings) const {
  return history_.past()->live_masks(settings);
}

std::map<std::string, Past::Record> Fleet::removed() const {
  auto records = history_.past()->cameras;
  std::erase_if(records,
                [now = snapshot()](const auto& entry) { return !entry.second.removed || now->find(entry.first); });
  return records;
}

Problems Fleet::problems() const {
  const auto now = snapshot();
  Problems problems;
  std::set<std::string> needed;
  for (const auto& camera : now->cameras) {
    const config::Camera& settings = *now->configuration.find_camera(camera->id());
    if (!settings.enabled || !now->is_here(settings.id)) continue;
    const CameraStatus status = camera->status();
    add_stream_problems(settings.id, status, problems);
    std::ranges::copy(camera->transcriber().problems(), std::back_inserter(problems));
    if (status.sound_only) {
      add_sound_only_problems(settings, problems);
      continue;
    }
    needed.merge(models_needed(settings.analysis));
    add_label_problems(settings, choose_detectors(settings.analysis, services_.find_detector), problems);
    add_shape_problems(settings, problems);
  }
  for (const ModelStatus& model : models()) {
    if (needed.contains(model.name)) add_model_problems(model, problems);
  }
  return problems;
}

void Fleet::configure_archive(const config::Configuration& configuration) {
  archive::SettingsByCamera recorded;
  archive::SettingsByCamera removed;
  for (const config::Camera& settings : configuration.cameras()) recorded[settings.id] = restricted(settings).recording;
  for (const auto past = history_.past(); const auto& [id, record] : past->cameras) {
    if (!recorded.contains(id)) removed[id] = record.recording;
  }
  archive_.configure(recorded, removed);
}

void Fleet::apply(const config::Configuration& configuration) {
  if (const Result<> noted = history_.update(configuration.cameras()); !noted)
    log::warning("{}", noted.error().message);
  const auto before = snapshot();
  for (const auto& camera : before->cameras) {
    if (configuration.find_camera(camera->id()) != nullptr) continue;
    camera->remove();
  }
  expire_sound(configuration);
  models_.want(models_in_use(configuration));
  configure_archive(configuration);

  auto after = std::make_shared<Snapshot>(configuration);
  after->here = here_;
  for (const config::Camera& configured : configuration.cameras()) {
    config::Camera settings = restricted(configured);
    settings.enabled = settings.enabled && after->is_here(settings.id);
    std::vector<Polygon>& masks = settings.analysis.vision.privacy_masks;
    if (const auto stated = std::exchange(masks, live_masks(settings)); stated != masks) {
      log::warning(
          "camera \"{}\": its privacy masks were drawn for another rotation, so the places that they hid then "
          "stay hidden too; draw them again",
          settings.id);
    }
    const auto running = before->find(settings.id);
    if (running) (*running)->apply(settings);
    after->cameras.push_back(
        running ? *running : std::make_shared<Camera>(settings, services_, audio_, archive_.recorder(settings.id)));
  }
  {
    const std::scoped_lock lock(snapshot_mutex_);
    snapshot_ = std::move(after);
  }
  services_.outputs.cameras_changed();
}

}  // namespace watchword::camera

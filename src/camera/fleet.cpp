#include "camera/fleet.hpp"

#include <algorithm>

namespace watchword::camera {
namespace {

// Under load the kernel serves frames first, then regions, then sweeps, and starves none of them.
constexpr int region_niceness = 5;
constexpr int sweep_niceness = 10;

/// A try is lost only to a change that another node has made.
constexpr int most_tries = 100;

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

Fleet::Fleet(const config::Configuration& configuration, int cores, LoadDetector load, Save save, Outputs outputs,
             archive::Archive& archive, hearing::Services hearing, Sharing sharing)
    : save_(std::move(save)),
      frames_("frames", cores),
      regions_("regions", cores, region_niceness),
      sweeps_("sweeps", std::max(1, cores / 2), sweep_niceness),
      models_(std::move(load)),
      services_{frames_, regions_, sweeps_, std::bind_front(&ModelPool::find, &models_), std::move(outputs)},
      archive_(archive),
      hearing_(std::move(hearing)),
      sharing_(std::move(sharing)) {
  apply(configuration);
}

Result<std::shared_ptr<const Fleet::Snapshot>> Fleet::change(const Edit& edit) {
  const std::scoped_lock lock(change_mutex_);
  if (stopped_) return fail(Fault::unavailable, "the server is stopping");
  for (int tries_left = most_tries;; --tries_left) {
    if (const Result<> current = take_up_saved(); !current) return std::unexpected(current.error());
    const config::Configuration now = snapshot()->configuration;
    const auto next = edit(now);
    if (!next) return std::unexpected(next.error());
    const Result<> saved = save_(now, *next);
    if (!saved && saved.error().fault == Fault::conflict && sharing_.catch_up && tries_left > 1) continue;
    return saved.transform([&] {
      apply(*next);
      return snapshot();
    });
  }
}

Result<> Fleet::catch_up() {
  const std::scoped_lock lock(change_mutex_);
  return stopped_ ? Result<>() : take_up_saved();
}

Result<> Fleet::take_up_saved() {
  if (!sharing_.catch_up) return {};
  return sharing_.catch_up(snapshot()->configuration).transform([this](const auto& newer) {
    if (newer) apply(*newer);
  });
}

void Fleet::place(Ids here) {
  const std::scoped_lock lock(change_mutex_);
  if (stopped_ || sharing_.here == here) return;
  sharing_.here = std::move(here);
  apply(config::Configuration(snapshot()->configuration));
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

std::vector<vision::Polygon> Fleet::masks(const std::string& camera, TimeRange /*range*/) const {
  const auto now = snapshot();
  const config::Camera* found = now->configuration.find_camera(camera);
  return found != nullptr ? found->analysis.vision.privacy_masks : std::vector<vision::Polygon>();
}

void Fleet::apply(const config::Configuration& configuration) {
  const auto before = snapshot();
  for (const auto& camera : before->cameras) {
    if (configuration.find_camera(camera->id()) != nullptr) continue;
    camera->request_stop();
    camera->disconnect();
  }
  models_.want(models_in_use(configuration));
  archive::SettingsByCamera recorded;
  for (const config::Camera& settings : configuration.cameras()) recorded[settings.id] = settings.recording;
  archive_.configure(recorded);

  auto after = std::make_shared<Snapshot>(configuration);
  after->here = sharing_.here;
  for (config::Camera settings : configuration.cameras()) {
    settings.enabled = settings.enabled && after->is_here(settings.id);
    const auto running = before->find(settings.id);
    if (running) (*running)->apply(settings);
    after->cameras.push_back(
        running ? *running : std::make_shared<Camera>(settings, services_, hearing_, archive_.recorder(settings.id)));
  }
  {
    const std::scoped_lock lock(snapshot_mutex_);
    snapshot_ = std::move(after);
  }
  services_.outputs.cameras_changed();
}

}  // namespace watchword::camera

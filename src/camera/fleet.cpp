#include "camera/fleet.hpp"

#include <algorithm>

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

Fleet::Fleet(const config::Configuration& configuration, int cores, LoadDetector load, Save save, Outputs outputs,
             archive::Archive& archive, hearing::Services hearing)
    : save_(std::move(save)),
      frames_("frames", cores),
      regions_("regions", cores, region_niceness),
      sweeps_("sweeps", std::max(1, cores / 2), sweep_niceness),
      models_(std::move(load)),
      services_{frames_, regions_, sweeps_, std::bind_front(&ModelPool::find, &models_), std::move(outputs)},
      archive_(archive),
      hearing_(std::move(hearing)) {
  apply(configuration);
}

Result<std::shared_ptr<const Fleet::Snapshot>> Fleet::change(const Edit& edit) {
  const std::scoped_lock lock(change_mutex_);
  if (stopped_) return fail(Fault::unavailable, "the server is stopping");
  const config::Configuration now = snapshot()->configuration;
  const auto next = edit(now);
  return next.and_then(std::bind_front(save_, now)).transform([&] {
    apply(*next);
    return snapshot();
  });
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
  for (const config::Camera& settings : configuration.cameras()) {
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

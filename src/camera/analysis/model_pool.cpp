#include "camera/analysis/model_pool.hpp"

namespace watchword::camera {

void ModelPool::want(const std::set<std::string>& names) {
  std::map<std::string, Entry> unwanted;  // Its threads are joined after the lock is released.
  const std::scoped_lock lock(mutex_);
  unwanted.swap(entries_);
  for (const std::string& name : names) {
    if (auto kept = unwanted.extract(name)) {
      entries_.insert(std::move(kept));
      continue;
    }
    Entry& entry = entries_[name];
    entry.loader.emplace(name, std::bind_front(&ModelPool::load_into, this, std::ref(entry), name),
                         "until it loads, only motion is reported");
  }
}

std::shared_ptr<const vision::Detector> ModelPool::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.detector;
}

std::vector<ModelStatus> ModelPool::status() const {
  std::vector<ModelStatus> all;
  const std::scoped_lock lock(mutex_);
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) all.push_back(entry.loader->status());
  return all;
}

Result<infer::ModelLoader::Loaded> ModelPool::load_into(Entry& entry, const std::string& name,
                                                        const infer::ProgressCallback& progress, std::stop_token stop) {
  return load_(name, progress, std::move(stop)).transform([&](const vision::LoadedDetector& loaded) {
    const std::scoped_lock lock(mutex_);
    entry.detector = loaded.detector;
    return infer::ModelLoader::Loaded{loaded.name, loaded.note};
  });
}

}  // namespace watchword::camera

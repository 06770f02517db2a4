#include "speech/service/model_cache.hpp"

#include "base/log.hpp"

namespace watchword::speech {

std::optional<Models> ModelCache::find(const Needs& needs) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(recognizers_, needs.recognizer, &Loaded::name);
  if ((needs.speakers && !speakers_) || (!needs.recognizer.empty() && found == recognizers_.end())) return std::nullopt;
  Models models{.speakers = needs.speakers ? speakers_ : nullptr};
  if (found == recognizers_.end()) return models;
  recognizers_.splice(recognizers_.end(), recognizers_, found);
  models.recognizer = found->recognizer;
  return models;
}

void ModelCache::load(Needs needs, std::function<void(Result<Models>)> done) {
  loader_.post([this, needs = std::move(needs), done = std::move(done)]() noexcept { done(load_now(needs)); });
}

Result<Models> ModelCache::load_now(const Needs& needs) try {
  if (stop_.stop_requested()) return fail(Fault::cancelled, "the server is stopping");
  Result<> loaded;
  if (!find({.speakers = needs.speakers})) loaded = unless_failed_lately("campplus", [&] { return load_speakers(); });
  if (loaded && !find({needs.recognizer}))
    loaded = unless_failed_lately(needs.recognizer, [&] { return load_recognizer(needs.recognizer); });
  return loaded.transform([&] { return find(needs).value(); });
} catch (const std::exception& exception) {
  return fail(Fault::internal, "a model did not load: {}", exception.what());
}

/// So that a client which tries again at once does not have it downloaded each time.
Result<> ModelCache::unless_failed_lately(const std::string& name, const std::function<Result<>()>& load) {
  constexpr std::chrono::seconds pause(30);
  if (const auto last = failures_.find(name); last != failures_.end() && mono_now() < last->second.time + pause)
    return std::unexpected(last->second.error);
  Result<> loaded = load();
  if (loaded || loaded.error().param == "model") return loaded;
  const Error error{Fault::unavailable, formatted("the model {} is not available: {}", name, loaded.error().message)};
  if (!stop_.stop_requested()) log::warning("{}", error.message);
  failures_.insert_or_assign(name, Failure{error, mono_now()});
  return std::unexpected(error);
}

Result<> ModelCache::load_speakers() {
  if (!parts_.find_speaker_model) return fail(Fault::unavailable, "this service has none");
  return parts_.find_speaker_model(stop_.get_token()).and_then(load_speaker_model).transform([&](auto model) {
    const std::scoped_lock lock(mutex_);
    speakers_ = std::move(model);
  });
}

Result<> ModelCache::load_recognizer(const std::string& name) {
  if (!parts_.find_recognizer) return fail(Fault::unavailable, "this service has no other");
  return parts_.find_recognizer(name, stop_.get_token()).and_then([&](const FoundRecognizer& found) {
    return make_room(name, found.memory_bytes)
        .and_then([&] { return found.load(stop_.get_token()); })
        .transform([&](const std::shared_ptr<const Recognizer>& recognizer) {
          const std::scoped_lock lock(mutex_);
          recognizers_.push_back({name, found.memory_bytes, monitored(recognizer, health_)});
        });
  });
}

Result<> ModelCache::make_room(const std::string& name, std::uint64_t bytes) {
  const std::uint64_t budget = parts_.settings.models_memory_bytes;
  if (bytes > budget) {
    return std::unexpected(
        Error{Fault::invalid,
              formatted("{} needs {} MB, which is more than speech.models_memory", name, bytes / 1'000'000), "model"});
  }
  std::list<Loaded> unloaded;  // Freed after the lock.
  const std::scoped_lock lock(mutex_);
  const auto is_in_use = [](const Loaded& model) { return model.recognizer.use_count() > 1; };
  std::uint64_t needed = bytes;
  std::uint64_t total = bytes;
  for (const Loaded& model : recognizers_) {
    total += model.bytes;
    if (is_in_use(model)) needed += model.bytes;
  }
  if (needed > budget) {
    return std::unexpected(
        Error{Fault::overloaded, "other models are in use, and fill speech.models_memory; try again soon", "model"});
  }
  while (total > budget) {
    const auto oldest = std::ranges::find_if_not(recognizers_, is_in_use);
    total -= oldest->bytes;
    unloaded.splice(unloaded.end(), recognizers_, oldest);
  }
  return {};
}

}  // namespace watchword::speech

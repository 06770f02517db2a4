#pragma once

#include <list>
#include <map>

#include "sched/lane.hpp"
#include "speech/service/health.hpp"
#include "speech/service/service.hpp"
#include "speech/speakers/speaker_model.hpp"

namespace watchword::speech {

struct Models {
  std::shared_ptr<const Recognizer> recognizer;
  std::shared_ptr<const SpeakerModel> speakers;
};

/// The models that are loaded when they are first asked for. Safe on any thread, and no call waits.
class ModelCache {
 public:
  struct Needs {
    std::string recognizer;  ///< Empty for none.
    bool speakers = false;
  };

  /// Both must outlive it.
  ModelCache(const ServiceParts& parts, Health& health) : parts_(parts), health_(health) {}
  ~ModelCache() { stop(); }

  /// Empty unless all are loaded.
  std::optional<Models> find(const Needs& needs);

  /// A download goes on when whoever asked for it has left, so that a later request finds it done.
  void load(Needs needs, std::function<void(Result<Models>)> done);

  void stop() { stop_.request_stop(); }

 private:
  struct Loaded {
    std::string name;
    std::uint64_t bytes = 0;
    std::shared_ptr<const Recognizer> recognizer;
  };

  struct Failure {
    Error error;
    MonoTime time;
  };

  Result<Models> load_now(const Needs& needs);
  Result<> load_recognizer(const std::string& name);
  Result<> load_speakers();
  Result<> make_room(const std::string& name, std::uint64_t bytes);
  Result<> unless_failed_lately(const std::string& name, const std::function<Result<>()>& load);

  const ServiceParts& parts_;
  Health& health_;
  std::stop_source stop_;
  std::map<std::string, Failure> failures_;  ///< The loader's.

  std::mutex mutex_;
  std::list<Loaded> recognizers_;  ///< The one that was used longest ago comes first.
  std::shared_ptr<const SpeakerModel> speakers_;

  sched::Lane loader_{"speech-models", 1, 5};
};

}  // namespace watchword::speech

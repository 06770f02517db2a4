#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/problem.hpp"
#include "speech/recognizer.hpp"
#include "speech/service/voice.hpp"

namespace watchword::speech {

/// Remembers each part that failed for the server's own reasons, until that part next works. Safe on any thread.
class Health {
 public:
  enum class Part { spool, voice, recognizer };

  void failed(Part part, const std::string& cause);
  void worked(Part part);

  Problems problems() const;

 private:
  mutable std::mutex mutex_;
  std::map<Part, std::string> causes_;
};

/// The same model, which also tells `health` how each call went. It must not outlive `health`.
std::shared_ptr<const Recognizer> monitored(std::shared_ptr<const Recognizer> model, Health& health);
std::shared_ptr<const VoiceModel> monitored(std::shared_ptr<const VoiceModel> model, Health& health);

}  // namespace watchword::speech

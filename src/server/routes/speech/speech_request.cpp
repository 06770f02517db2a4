#include "server/routes/speech/speech_request.hpp"

#include "base/text.hpp"

namespace watchword::server {

void read_speech_request(Input& in, Place place, speech::Request& request) {
  in.read(place, "language", request.language);
  request.language = std::string(trim(request.language));
  in.read(place, "prompt", request.prompt);
  in.require(is_utf8(request.prompt), "prompt", "must be UTF-8 text");
  in.read(place, "temperature", request.temperature, {.least = 0, .most = 1});
}

void read_urgency(Input& in, speech::Urgency& urgency) {
  std::string priority;
  std::string deadline;
  in.read(Place::header, "X-Priority", priority, {"low, normal (the default), high or critical"});
  in.read(Place::header, "X-Deadline-Ms", deadline,
          {"From the request's arrival to its whole result. 429 if it cannot be kept, and 504 if it is missed"});
  in.take_result(urgency, speech::read_urgency(priority, deadline, in.caller().max_priority));
}

}  // namespace watchword::server

#pragma once

#include <string>
#include <vector>

namespace watchword {

/// Something that is wrong now. Each part of the server lists its own, and all that shows health is made from them.
struct Problem {
  enum class Severity {
    warning,  ///< Nothing is lost yet.
    failure,  ///< Footage, events, words or alerts are being lost or held up.
  };

  std::string kind;     ///< A fixed name for programs, such as "webhook.failing".
  std::string camera;   ///< Empty unless it is one camera's.
  std::string subject;  ///< Tells apart several of one kind: a webhook's, rule's or model's name.
  std::string message;  ///< What is wrong, as a sentence.
  std::string advice;   ///< What to do about it, as a sentence.
  Severity severity = Severity::failure;

  bool operator==(const Problem&) const = default;
};

using Problems = std::vector<Problem>;

}  // namespace watchword

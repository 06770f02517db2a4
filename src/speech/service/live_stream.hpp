#pragma once

#include "speech/service/service.hpp"
#include "speech/service/task.hpp"

namespace watchword::speech {

struct LiveStream {
  std::shared_ptr<Task> task;
  std::unique_ptr<Stream> handle;  ///< The client's end.
};

/// `format` must have passed media::check_format().
LiveStream make_live_stream(Context& context, Admission::Permit permit, Request request, media::PcmFormat format,
                            Listener listener);

}  // namespace watchword::speech

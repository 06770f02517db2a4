#include "media/libraries.hpp"

#include <array>
#include <opencv2/core/utility.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "media/ffmpeg.hpp"

namespace watchword::media {
namespace {

void forward_log(void* context, int level, const char* format, va_list arguments) {
  // FFmpeg's more talkative levels print requests, logins included.
  if (level > AV_LOG_WARNING || !log::enabled(log::Level::debug)) return;
  std::array<char, 1024> line{};
  int print_prefix = 1;
  av_log_format_line2(context, level, format, arguments, line.data(), line.size(), &print_prefix);
  log::debug("FFmpeg: {}", trim(line.data()));
}

}  // namespace

void prepare_libraries() {
  av_log_set_callback(forward_log);
  avformat_network_init();
  cv::setNumThreads(0);
}

}  // namespace watchword::media

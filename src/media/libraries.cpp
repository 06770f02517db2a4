#include "media/libraries.hpp"

#include <array>
#include <cstdlib>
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

/// For RTSPS, FFmpeg follows http_proxy whatever its options say, but only with the scheme in lower case. curl, whose
/// downloads the variable is for, takes either case.
void hide_proxy_from_ffmpeg() {
  const char* const proxy = std::getenv("http_proxy");
  if (proxy == nullptr || !std::string_view(proxy).starts_with("http://")) return;
  setenv("http_proxy", std::string(proxy).replace(0, 4, "HTTP").c_str(), 1);
}

}  // namespace

void prepare_libraries() {
  hide_proxy_from_ffmpeg();
  av_log_set_callback(forward_log);
  avformat_network_init();
  cv::setNumThreads(0);
}

}  // namespace watchword::media

#include "app/progress_bar.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <optional>

#include "base/format.hpp"

namespace watchword::app {

using namespace std::chrono_literals;

void ProgressBar::show(double share_done) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const MonoTime now = mono_now();
  if (now - shown_ < (terminal ? 100ms : 2s)) return;
  shown_ = now;

  constexpr std::size_t width = 24;
  const double share = std::clamp(share_done, 0.001, 1.0);
  const double seconds_left = std::chrono::duration<double>(now - started_).count() * (1 - share) / share;
  const std::string bar(static_cast<std::size_t>(share * width), '=');
  hide();
  std::cerr << formatted("{:.32} [{:{}}] {:3.0f}%, {:.0f} s left{}", title_, bar, width, share * 100, seconds_left,
                         terminal ? "" : "\n");
  visible_ = terminal;
}

void ProgressBar::hide() {
  if (std::exchange(visible_, false)) std::cerr << "\r\033[K";
}

infer::ProgressCallback download_bar() {
  return [bar = std::make_shared<std::optional<ProgressBar>>()](const infer::DownloadProgress& progress) {
    if (!*bar || (*bar)->title() != progress.file) bar->emplace(progress.file);
    if (progress.total > 0) (*bar)->show(static_cast<double>(progress.bytes) / static_cast<double>(progress.total));
  };
}

}  // namespace watchword::app

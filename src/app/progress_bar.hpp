#pragma once

#include <string>

#include "base/time.hpp"
#include "infer/model_store.hpp"

namespace watchword::app {

/// Shows progress on standard error: as a bar on a terminal, elsewhere as a line every few seconds.
class ProgressBar {
 public:
  explicit ProgressBar(std::string title) : title_(std::move(title)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { hide(); }

  void show(double share_done);

  /// Makes room for other output, until the next show().
  void hide();

  const std::string& title() const { return title_; }

 private:
  std::string title_;
  MonoTime started_ = mono_now();
  MonoTime shown_ = started_;
  bool visible_ = false;
};

/// A bar for each file that is downloaded.
infer::ProgressCallback download_bar();

}  // namespace watchword::app

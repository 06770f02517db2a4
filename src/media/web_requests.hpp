#pragma once

// Private to this module.

#include <optional>

#include "base/error.hpp"
#include "base/url.hpp"
#include "media/ffmpeg.hpp"

namespace watchword::media {

/// Stands between FFmpeg and all that it opens for one HTTP source. An HLS playlist names further addresses, which
/// FFmpeg would open with no check of certificates, and skip without a word if they fail.
class WebRequests {
 public:
  explicit WebRequests(Url source) : source_(std::move(source)) {}
  WebRequests(const WebRequests&) = delete;
  WebRequests& operator=(const WebRequests&) = delete;

  /// FFmpeg must be told to try a segment this often.
  static constexpr int attempts = 3;

  /// Call it before the input is opened. This must outlive the input.
  void guard(AVFormatContext& input);

  bool is_playlist() const { return is_playlist_; }

  /// By its content type.
  bool is_sound() const { return is_sound_; }

  /// Whether the request in hand is one that a playlist has sent to another host or port.
  bool is_elsewhere() const { return is_elsewhere_; }

  /// Set once a playlist has named something forbidden.
  const std::optional<Error>& refusal() const { return refusal_; }

  /// How many segments were given up or broke off.
  int losses() const { return losses_; }
  void forget_losses() { losses_ = 0; }

  /// Set if there is a loss, or if the playlist's last request failed.
  std::optional<Error> failure() const;

 private:
  int open(AVFormatContext& input, AVIOContext** body, const std::string& address, AVDictionary** options);
  void lose(int status);
  Result<std::string> admit(std::string_view address);

  Url source_;
  decltype(AVFormatContext::io_open) open_ = nullptr;
  decltype(AVFormatContext::io_close2) close_ = nullptr;
  bool is_playlist_ = false;
  bool is_sound_ = false;
  bool is_elsewhere_ = false;
  std::optional<Error> refusal_;
  std::string failing_;
  int failures_ = 0;
  int losses_ = 0;
  int loss_status_ = 0;
  int last_status_ = 0;
};

/// FFmpeg's status if a body broke off, or else zero. One that states no length ends when its connection is closed.
int breakage_of(AVIOContext& body);

/// Whether an Icecast or SHOUTcast server sends it.
bool is_radio(AVIOContext& body);

}  // namespace watchword::media

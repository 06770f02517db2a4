#pragma once

// Private to this module: owners for FFmpeg's handles.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace watchword::media {

template <auto release>
struct Release {
  template <class T>
  void operator()(T* handle) const {
    release(&handle);
  }
};

using PacketHandle = std::unique_ptr<AVPacket, Release<av_packet_free>>;
using FrameHandle = std::unique_ptr<AVFrame, Release<av_frame_free>>;
using CodecHandle = std::unique_ptr<AVCodecContext, Release<avcodec_free_context>>;
using ParametersHandle = std::unique_ptr<AVCodecParameters, Release<avcodec_parameters_free>>;
using FilterHandle = std::unique_ptr<AVBSFContext, Release<av_bsf_free>>;
using ScalerHandle = std::unique_ptr<SwsContext, Release<sws_free_context>>;
using InputHandle = std::unique_ptr<AVFormatContext, Release<avformat_close_input>>;

class Options {
 public:
  Options(std::initializer_list<std::pair<const char*, std::string>> entries) {
    for (const auto& [key, value] : entries) av_dict_set(&dictionary_, key, value.c_str(), 0);
  }
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  ~Options() { av_dict_free(&dictionary_); }

  AVDictionary** get() { return &dictionary_; }

 private:
  AVDictionary* dictionary_ = nullptr;
};

inline constexpr AVRational microsecond_base{1, 1'000'000};

inline std::optional<Duration> timestamp_of(std::int64_t microseconds) {
  // Far past any real clock, and small enough that sums cannot overflow. AV_NOPTS_VALUE lies outside too.
  constexpr std::int64_t limit = std::int64_t{1} << 60;
  return -limit < microseconds && microseconds < limit ? std::optional(Duration(microseconds)) : std::nullopt;
}

std::string describe_status(int status);

ParametersHandle copy_parameters(const AVCodecParameters& parameters);

/// With the pixels' shape that the container states, if any. A guess from the first pictures may not hold for the rest.
ParametersHandle parameters_of(const AVStream& stream);

CodecHandle make_codec_context(const AVCodecParameters& parameters);

/// As RFC 6381 spells it. Empty if it has no such name.
std::string codec_string_of(const AVCodecParameters& parameters);

/// FFmpeg's avformat_find_stream_info, which decodes pictures, held to the limit on their size.
int find_stream_info(AVFormatContext& input);

}  // namespace watchword::media

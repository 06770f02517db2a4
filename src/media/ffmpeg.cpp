#include "media/ffmpeg.hpp"

extern "C" {
#include <libavutil/bprint.h>
}

#include <array>

#include "media/decoder.hpp"

namespace watchword::media {

std::string describe_status(int status) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  return av_make_error_string(text.data(), text.size(), status);
}

ParametersHandle copy_parameters(const AVCodecParameters& parameters) {
  ParametersHandle copy(avcodec_parameters_alloc());
  if (!copy || avcodec_parameters_copy(copy.get(), &parameters) < 0) throw std::bad_alloc();
  return copy;
}

ParametersHandle parameters_of(const AVStream& stream) {
  ParametersHandle parameters = copy_parameters(*stream.codecpar);
  parameters->sample_aspect_ratio = stream.sample_aspect_ratio;
  return parameters;
}

CodecHandle make_codec_context(const AVCodecParameters& parameters) {
  CodecHandle context(avcodec_alloc_context3(avcodec_find_decoder(parameters.codec_id)));
  if (!context || avcodec_parameters_to_context(context.get(), &parameters) < 0) throw std::bad_alloc();
  return context;
}

std::string codec_string_of(const AVCodecParameters& parameters) {
  AVBPrint text;
  av_bprint_init(&text, 0, AV_BPRINT_SIZE_AUTOMATIC);
  return av_mime_codec_str(&parameters, {1, 0}, &text) < 0 ? "" : text.str;
}

int find_stream_info(AVFormatContext& input) {
  std::vector<AVDictionary*> options(input.nb_streams);
  for (AVDictionary*& each : options) av_dict_set_int(&each, "max_pixels", Decoder::max_pixels, 0);
  const int status = avformat_find_stream_info(&input, options.empty() ? nullptr : options.data());
  for (AVDictionary*& each : options) av_dict_free(&each);
  return status;
}

}  // namespace watchword::media

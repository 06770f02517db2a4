#include "media/format_tracker.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "media/display.hpp"

namespace watchword::media {
namespace {

std::string text_of(const std::uint8_t* bytes, std::size_t size) { return {bytes, bytes + size}; }

FilterHandle make_annex_b_filter(const AVCodecParameters& declared) {
  const std::string chain = formatted("{}_mp4toannexb,extract_extradata", avcodec_get_name(declared.codec_id));
  AVBSFContext* made = nullptr;
  av_bsf_list_parse_str(chain.c_str(), &made);
  FilterHandle filter(made);
  const bool ready = filter && avcodec_parameters_copy(filter->par_in, &declared) >= 0 && av_bsf_init(made) >= 0;
  return ready ? std::move(filter) : nullptr;
}

void set_extradata(AVCodecParameters& parameters, const std::string& bytes) {
  av_freep(static_cast<void*>(&parameters.extradata));
  parameters.extradata = static_cast<std::uint8_t*>(av_mallocz(bytes.size() + AV_INPUT_BUFFER_PADDING_SIZE));
  if (parameters.extradata == nullptr) throw std::bad_alloc();
  std::ranges::copy(bytes, parameters.extradata);
  parameters.extradata_size = static_cast<int>(bytes.size());
}

/// Reads the size and profile from the headers, without decoding the picture.
void read_headers(AVCodecParameters& parameters, const AVPacket& keyframe) {
  const CodecHandle context = make_codec_context(parameters);
  const std::unique_ptr<AVCodecParserContext, decltype(&av_parser_close)> parser(av_parser_init(parameters.codec_id),
                                                                                 av_parser_close);
  parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
  std::uint8_t* output = nullptr;
  int output_size = 0;
  av_parser_parse2(parser.get(), context.get(), &output, &output_size, keyframe.data, keyframe.size, 0, 0, 0);
  parameters.width = parser->width;
  parameters.height = parser->height;
  parameters.format = parser->format;
  parameters.profile = context->profile;
  parameters.level = context->level;
}

/// Whether a packet with start codes has a slice. A camera that changes its codec in mid-session sends none.
bool has_picture(const AVPacket& packet, AVCodecID codec) {
  using namespace std::string_view_literals;
  constexpr auto start_code = "\0\0\1"sv;
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  for (auto at = bytes.find(start_code); at != std::string_view::npos && at + 4 < bytes.size();
       at = bytes.find(start_code, at + 3)) {
    const int head = packet.data[at + 3];
    const bool h264_slice = (head & 0x9F) == 1 || (head & 0x9F) == 5;
    // Of the base layer.
    const bool h265_slice = head >> 1 <= 21 && (head & 1) == 0 && packet.data[at + 4] >> 3 == 0;
    if (codec == AV_CODEC_ID_H264 ? h264_slice : h265_slice) return true;
  }
  return false;
}

}  // namespace

FormatTracker::FormatTracker(const AVCodecParameters& declared) : declared_(copy_parameters(declared)) {
  if (declared.codec_id == AV_CODEC_ID_H264 || declared.codec_id == AV_CODEC_ID_HEVC) {
    filter_ = make_annex_b_filter(declared);
  }
}

bool FormatTracker::take(AVPacket& packet) {
  if (!filter_ && !format_) {
    ParametersHandle parameters = copy_parameters(*declared_);
    // A stream that states no size may change it with any picture.
    if (parameters->width > 0) measure_picture(*parameters, packet);
    format_ = make_format(std::move(parameters));
  }
  if (!filter_) return true;
  if (av_bsf_send_packet(filter_.get(), &packet) < 0 || av_bsf_receive_packet(filter_.get(), &packet) < 0) return false;
  if ((packet.flags & AV_PKT_FLAG_KEY) != 0) {
    std::size_t size = 0;
    if (const std::uint8_t* sets = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size)) {
      adopt(text_of(sets, size), packet);
    } else if (!format_) {
      adopt(text_of(filter_->par_out->extradata, filter_->par_out->extradata_size), packet);
    }
  }
  av_packet_free_side_data(&packet);
  return format_ != nullptr && has_picture(packet, declared_->codec_id);
}

void FormatTracker::adopt(std::string parameter_sets, const AVPacket& keyframe) {
  if (parameter_sets == parameter_sets_) return;
  ParametersHandle parameters = copy_parameters(*declared_);
  set_extradata(*parameters, parameter_sets);
  read_headers(*parameters, keyframe);
  if (parameters->width <= 0 || parameters->height <= 0) return;
  measure_picture(*parameters, keyframe);

  // Apple's players take H.265 under this tag only.
  parameters->codec_tag = parameters->codec_id == AV_CODEC_ID_HEVC ? MKTAG('h', 'v', 'c', '1') : 0;
  std::string codec_string = codec_string_of(*parameters);
  format_ = make_format(std::move(parameters), std::move(codec_string));
  parameter_sets_ = std::move(parameter_sets);
}

}  // namespace watchword::media

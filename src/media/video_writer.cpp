#include "media/video_writer.hpp"

#include "media/picture.hpp"

namespace watchword::media {

struct VideoWriter::State {
  std::filesystem::path file;
  AVFormatContext* output = nullptr;
  CodecHandle encoder;
  std::int64_t last_time = 0;
  std::int64_t last_step = 0;

  ~State() {
    if (output != nullptr) avio_closep(&output->pb);
    avformat_free_context(output);
  }

  Result<> check(int status) const {
    if (status >= 0) return {};
    return fail(Fault::invalid, "cannot write {}: {}", file.string(), describe_status(status));
  }

  int open(Size size) {
    encoder.reset(avcodec_alloc_context3(avcodec_find_encoder_by_name("libx264")));
    encoder->width = size.width;
    encoder->height = size.height;
    encoder->pix_fmt = AV_PIX_FMT_YUV420P;
    encoder->color_range = AVCOL_RANGE_JPEG;
    encoder->colorspace = AVCOL_SPC_BT470BG;
    encoder->time_base = {1, 1000};
    encoder->framerate = {25, 1};  // A hint for rate control; the frames' own times are kept.
    encoder->max_b_frames = 0;
    encoder->thread_count = 1;
    if ((output->oformat->flags & AVFMT_GLOBALHEADER) != 0) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;

    AVStream* stream = avformat_new_stream(output, nullptr);
    stream->time_base = encoder->time_base;
    int status = avcodec_open2(encoder.get(), nullptr, Options{{"preset", "veryfast"}}.get());
    if (status >= 0) status = avcodec_parameters_from_context(stream->codecpar, encoder.get());
    if (status >= 0) status = avio_open(&output->pb, ("file:" + file.string()).c_str(), AVIO_FLAG_WRITE);
    return status < 0 ? status : avformat_write_header(output, nullptr);
  }

  /// A null picture asks for the packets held back.
  int encode(const AVFrame* picture) const {
    const PacketHandle packet(av_packet_alloc());
    int status = avcodec_send_frame(encoder.get(), picture);
    while (status >= 0) {
      status = avcodec_receive_packet(encoder.get(), packet.get());
      if (status < 0) break;
      packet->duration = last_step;
      av_packet_rescale_ts(packet.get(), encoder->time_base, output->streams[0]->time_base);
      status = av_interleaved_write_frame(output, packet.get());
    }
    return status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status;
  }
};

Result<VideoWriter> VideoWriter::create(const std::filesystem::path& file, Size size) {
  auto state = std::make_unique<State>();
  state->file = file;
  avformat_alloc_output_context2(&state->output, nullptr, nullptr, file.c_str());
  if (state->output == nullptr || avformat_query_codec(state->output->oformat, AV_CODEC_ID_H264, 0) == 0) {
    return fail(Fault::invalid, "cannot write {}: end its name in .mp4 or .mkv", file.string());
  }
  return state->check(state->open(size)).transform([&] { return VideoWriter(std::move(state)); });
}

VideoWriter::VideoWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
VideoWriter::VideoWriter(VideoWriter&&) noexcept = default;
VideoWriter& VideoWriter::operator=(VideoWriter&&) noexcept = default;
VideoWriter::~VideoWriter() = default;

Result<> VideoWriter::write(const Frame& frame) {
  const FrameHandle picture = borrow_picture(frame);
  picture->pts = std::chrono::round<std::chrono::milliseconds>(frame.time.time_since_epoch()).count();
  state_->last_step = picture->pts - std::exchange(state_->last_time, picture->pts);
  return state_->check(state_->encode(picture.get()));
}

Result<> VideoWriter::finish() {
  const int status = state_->encode(nullptr);
  return state_->check(status < 0 ? status : av_write_trailer(state_->output));
}

}  // namespace watchword::media

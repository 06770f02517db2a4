#include "media/still.hpp"

#include <algorithm>

#include "media/decoder.hpp"
#include "media/display.hpp"
#include "media/input_context.hpp"

namespace watchword::media {
namespace {

/// Null if it has no track.
ParametersHandle first_track_of(std::string_view header) {
  const auto read = [](void* rest, std::uint8_t* target, int room) {
    auto& bytes = *static_cast<std::string_view*>(rest);
    const auto count = bytes.copy(reinterpret_cast<char*>(target), room);
    bytes.remove_prefix(count);
    return count == 0 ? AVERROR_EOF : static_cast<int>(count);
  };
  const InputContext bytes = make_input_context(&header, read);
  AVFormatContext* context = avformat_alloc_context();
  if (context == nullptr) throw std::bad_alloc();
  context->pb = bytes.get();
  avformat_open_input(&context, nullptr, av_find_input_format("mp4"), nullptr);
  const InputHandle input(context);
  return input && input->nb_streams > 0 ? parameters_of(*input->streams[0]) : nullptr;
}

}  // namespace

Result<std::shared_ptr<const VideoFormat>> stored_format(std::string_view header) {
  ParametersHandle parameters = first_track_of(header);
  if (!parameters) return fail(Fault::internal, "the recorded picture cannot be decoded");
  auto format = make_format(std::move(parameters));
  return Decoder::check_size(format->size).transform([&] { return format; });
}

Packet stored_packet(std::shared_ptr<const VideoFormat> format, std::string_view sample, MediaTime time) {
  PacketHandle data(av_packet_alloc());
  if (!data || av_new_packet(data.get(), static_cast<int>(sample.size())) < 0) throw std::bad_alloc();
  std::ranges::copy(sample, data->data);
  return {
      .data = std::move(data), .format = std::move(format), .bytes = sample.size(), .time = time, .decode_time = time};
}

std::string_view bytes_of(const Packet& packet) {
  return {reinterpret_cast<const char*>(packet.data->data), packet.bytes};
}

}  // namespace watchword::media

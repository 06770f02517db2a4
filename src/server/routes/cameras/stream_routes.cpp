// A camera's stream for other programs, and its sound for the viewer.
#include <bit>

#include "media/sound.hpp"
#include "media/stream_muxer.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

/// Ends its client's answer when it goes.
class StreamClient : public camera::LivePackets::Reader {
 public:
  explicit StreamClient(std::weak_ptr<SendQueue> queue) : queue_(std::move(queue)) {}
  ~StreamClient() override { end(); }

  bool has_gone() const override {
    const auto queue = queue_.lock();
    return !queue || queue->is_closed();
  }

 protected:
  /// False while the client is behind.
  bool offer(std::string bytes) const {
    constexpr std::chrono::seconds max_lag(2);
    const auto queue = queue_.lock();
    return queue &&
           (bytes.empty() || queue->offer_binary(std::make_shared<const std::string>(std::move(bytes)), max_lag));
  }

  void end() const {
    if (const auto queue = queue_.lock()) queue->close();
  }

 private:
  std::weak_ptr<SendQueue> queue_;
};

/// A client that falls behind skips to the next keyframe.
class TransportStreamClient final : public StreamClient {
 public:
  using StreamClient::StreamClient;

  void begin(const media::Packet& keyframe, const std::shared_ptr<const media::SoundFormat>& sound) override {
    muxer_ = media::StreamMuxer::to_mpeg_ts(keyframe, sound);
  }

  void take(const media::Packet& packet) override {
    if (packet.keyframe) skipping_ = false;
    write(packet);
  }

  void take(const media::SoundPacket& packet) override { write(packet); }

 private:
  void write(const auto& packet) {
    if (skipping_) return;
    if (!muxer_ || !muxer_->write(packet)) return end();
    skipping_ = !offer(muxer_->take_bytes());
  }

  Result<media::StreamMuxer> muxer_ = std::unexpected(Error());
  bool skipping_ = false;
};

class SoundClient final : public StreamClient {
 public:
  using StreamClient::StreamClient;

  bool wants_pictures() const override { return false; }
  void begin(const media::Packet& /*keyframe*/, const std::shared_ptr<const media::SoundFormat>& /*sound*/) override {}
  void take(const media::Packet& /*packet*/) override {}

  void take(const media::SoundPacket& packet) override {
    static_assert(std::endian::native == std::endian::little);
    std::vector<float> samples;
    if (!decoder_.decode(packet, samples)) return end();
    if (samples.empty()) return;
    const auto time = static_cast<double>(to_epoch_ms(to_utc(packet.time)));
    std::string message(reinterpret_cast<const char*>(&time), sizeof time);
    message.append(reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(float));
    offer(std::move(message));
  }

 private:
  media::SoundDecoder decoder_;
};

void send_transport_stream(const camera::Fleet& fleet, const Call& call) {
  const auto camera = fleet.snapshot()->find_with_picture(call.id());
  if (!camera) return call.exchange->respond(error_reply(camera.error()));
  const auto format = (*camera)->live().format();
  if (!format) return call.exchange->respond(error_reply(503, "the camera gives no video now"));
  if (format->codec_string.empty())
    return call.exchange->respond(
        error_reply(409, formatted("{} video cannot be passed on; use preview.mjpg", format->codec)));
  (*camera)->live().watch(std::make_unique<TransportStreamClient>(call.exchange->stream({200, "video/mp2t"})));
}

void send_sound(const camera::Fleet& fleet, const Call& call) {
  const auto camera = fleet.snapshot()->find_with_picture(call.id());
  if (!camera) return call.exchange->respond(error_reply(camera.error()));
  if (!call.request().wants_websocket) return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
  (*camera)->live().watch(std::make_unique<SoundClient>(call.exchange->accept_websocket()));
}

}  // namespace

void add_stream_routes(Router& router, const camera::Fleet& fleet) {
  router.add(live({"GET", "/api/v1/cameras/{id}/stream.ts", Right::camera_viewer, On::queries, "getStream",
                   "Live video and sound as MPEG-TS, from the next keyframe; 503 while offline"}),
             std::bind_front(send_transport_stream, std::cref(fleet)), bytes_of("video/mp2t"));
  router.add(live({"GET",
                   "/api/v1/cameras/{id}/sound",
                   Right::camera_viewer,
                   On::queries,
                   "hearSound",
                   "A WebSocket of live sound. Each message is a time in milliseconds since 1970 as float64, and "
                   "then samples at 16 kHz as float32",
                   {101}}),
             std::bind_front(send_sound, std::cref(fleet)), bytes_of("application/octet-stream"));
}

}  // namespace watchword::server

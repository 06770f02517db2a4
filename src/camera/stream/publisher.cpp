#include "camera/stream/publisher.hpp"

#include <condition_variable>
#include <deque>
#include <variant>

#include "media/stream_muxer.hpp"

namespace watchword::camera {
namespace {

/// The packets between the camera's thread and the one that waits for the server.
struct PublishQueue {
  static constexpr std::size_t max_bytes = std::size_t{16} << 20;

  using Item = std::variant<media::Packet, media::SoundPacket>;

  /// Each has a cost beyond its bytes, which bounds the count of tiny ones.
  static std::size_t cost_of(const Item& item) {
    return 1024 + std::visit([](const auto& packet) { return packet.bytes; }, item);
  }

  void push(Item item) {
    const std::scoped_lock lock(mutex);
    bytes += cost_of(item);
    overflowed = overflowed || bytes > max_bytes;
    if (!overflowed) items.push_back(std::move(item));
    news.notify_one();
  }

  /// Empty at the end.
  std::optional<Item> pop(const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    news.wait(lock, stop, [this] { return ended || !items.empty(); });
    if (ended || overflowed || stop.stop_requested()) return std::nullopt;
    Item item = std::move(items.front());
    items.pop_front();
    bytes -= cost_of(item);
    return item;
  }

  std::mutex mutex;
  std::condition_variable_any news;
  std::deque<Item> items;
  std::size_t bytes = 0;
  std::shared_ptr<const media::SoundFormat> sound;  ///< Set before the first item.
  bool ended = false;
  std::atomic<bool> overflowed = false;
  std::atomic<bool> abandoned = false;
};

class QueueingReader final : public LivePackets::Reader {
 public:
  explicit QueueingReader(std::shared_ptr<PublishQueue> queue) : queue_(std::move(queue)) {}

  ~QueueingReader() override {
    const std::scoped_lock lock(queue_->mutex);
    queue_->ended = true;
    queue_->news.notify_one();
  }

  bool has_gone() const override { return queue_->abandoned || queue_->overflowed; }
  void begin(const media::Packet& /*keyframe*/, const std::shared_ptr<const media::SoundFormat>& sound) override {
    queue_->sound = sound;
  }
  void take(const media::Packet& packet) override { queue_->push(packet); }
  void take(const media::SoundPacket& packet) override { queue_->push(packet); }

 private:
  const std::shared_ptr<PublishQueue> queue_;
};

Result<> send_queued(PublishQueue& queue, const std::string& url, const std::stop_token& stop,
                     const std::function<void()>& connected) {
  auto item = queue.pop(stop);
  if (!item) return {};
  auto muxer = media::StreamMuxer::to_rtsp(url, std::get<media::Packet>(*item), queue.sound, stop);
  if (!muxer) return std::unexpected(muxer.error());
  connected();
  for (; item; item = queue.pop(stop)) {
    if (Result<> sent = std::visit([&](const auto& packet) { return muxer->write(packet); }, *item); !sent) return sent;
  }
  if (queue.overflowed) return fail(Fault::overloaded, "it takes the video more slowly than it comes");
  return {};
}

}  // namespace

Result<> publish_rtsp(const WatchPackets& watch, const std::string& url, const std::stop_token& stop,
                      const std::function<void()>& connected) {
  const auto queue = std::make_shared<PublishQueue>();
  watch(std::make_unique<QueueingReader>(queue));
  Result<> sent = send_queued(*queue, url, stop, connected);
  queue->abandoned = true;
  return sent;
}

}  // namespace watchword::camera

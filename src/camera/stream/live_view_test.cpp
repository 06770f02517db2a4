#include "camera/stream/live_view.hpp"

#include <gtest/gtest.h>

#include "base/testing.hpp"
#include "media/still.hpp"
#include "media/testing.hpp"
#include "sched/testing.hpp"

namespace watchword::camera {
namespace {

const std::vector<Polygon> left_half{{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}}};

/// Keeps all that it is sent.
struct Screen final : LiveVideo::Viewer {
  explicit Screen(std::string& sent) : bytes(sent) {}
  bool has_gone() const override { return bytes == "gone"; }
  void begin(const media::VideoFormat&, MediaTime, const LiveVideo::Bytes& header) override { bytes += *header; }
  void take(const LiveVideo::Bytes& fragment, bool) override { bytes += *fragment; }
  void interrupt() override {}

  std::string& bytes;
};

class LiveViewTest : public ::testing::Test {
 protected:
  void send(int count) {
    for (; count > 0; --count) {
      media::Packet packet = packets.at(next++);
      packet.arrival = mono_now() + std::chrono::hours(1);  // Never late, however slow the machine.
      view.add(packet);
    }
  }

  /// The end of a picture is the same with start codes and with lengths.
  bool was_sent_as_it_came(int picture) const {
    const std::string_view bytes = media::bytes_of(packets.at(picture));
    return sent.contains(bytes.substr(bytes.size() - 16));
  }

  testing::TemporaryFolder folder;
  const std::vector<media::Packet> packets = testing::camera_packets(folder.path() / "clip.mp4", 12);
  int next = 0;
  std::string sent;
  sched::ManualExecutor executor;
  LiveView view{"gate", {}, executor};
};

TEST_F(LiveViewTest, WithoutMasksNothingIsEncoded) {
  view.video().watch(std::make_unique<Screen>(sent));
  send(5);
  EXPECT_TRUE(was_sent_as_it_came(0) && was_sent_as_it_came(3));
  EXPECT_EQ(view.ledger().counts.offered, 0);
}

TEST_F(LiveViewTest, MaskedVideoIsEncodedOnlyWhileItIsWatchedAndOnceForAll) {
  view.mask(left_half);
  send(3);
  EXPECT_EQ(view.ledger().counts.offered, 0);

  std::string other;
  view.video().watch(std::make_unique<Screen>(sent));
  view.video().watch(std::make_unique<Screen>(other));
  send(4);
  executor.run_all();
  EXPECT_EQ(view.ledger().counts.completed, 4);
  EXPECT_TRUE(sent.contains("moof") && sent == other);

  sent = other = "gone";
  send(1);
  const auto offered = view.ledger().counts.offered;
  send(3);
  EXPECT_EQ(view.ledger().counts.offered, offered);
}

TEST_F(LiveViewTest, ANewMaskHoldsThoughTheEncoderNeverGetsItsTurn) {
  send(3);
  view.mask(left_half);
  view.video().watch(std::make_unique<Screen>(sent));
  send(5);
  EXPECT_EQ(sent, "");
}

TEST_F(LiveViewTest, TheLastMaskGoesAtTheNextKeyframe) {
  view.mask(left_half);
  view.video().watch(std::make_unique<Screen>(sent));
  send(3);
  view.mask({});
  send(3);
  executor.run_all();
  EXPECT_FALSE(was_sent_as_it_came(0) || was_sent_as_it_came(4));
  next = 0;
  send(3);
  EXPECT_TRUE(was_sent_as_it_came(0));
}

}  // namespace
}  // namespace watchword::camera

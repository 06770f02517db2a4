#include "archive/recording/packet_buffer.hpp"

#include <gmock/gmock.h>

#include <random>

#include "archive/recording/triggers.hpp"

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;

MediaTime frame_time(int frame) { return MediaTime(100ms * frame); }

media::Packet numbered_packet(int frame, int gop, std::size_t bytes = 10) {
  return {.bytes = bytes, .keyframe = frame % gop == 0, .time = frame_time(frame), .decode_time = frame_time(frame)};
}

TEST(PacketBuffer, EveryWantedPictureIsCutOnceAndCanBeDecoded) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    const int gop = 1 + static_cast<int>(random() % 40);
    PacketBuffer buffer;
    std::set<MediaTime> wanted;
    std::vector<MediaTime> written;
    for (int frame = 0; frame < 500; ++frame) {
      buffer.add(numbered_packet(frame, gop));
      if (frame == 499) buffer.end_stream();
      if (frame < 400 && random() % 60 == 0) {
        buffer.want(frame_time(frame - 30), frame_time(frame + 20));
        for (int each = std::max(frame - 30, 0); each <= frame + 20; ++each) wanted.insert(frame_time(each));
      }
      while (const auto cut = buffer.cut()) {
        const media::Packet& first = cut->video.front();
        ASSERT_TRUE(cut->continues ? first.time == written.back() + 100ms : first.keyframe);
        ASSERT_LE(cut->end - first.time, PacketBuffer::fragment_length);
        for (const media::Packet& packet : cut->video) written.push_back(packet.time);
      }
      ASSERT_EQ(buffer.trim(frame_time(frame - 30)), 0);
    }
    EXPECT_TRUE(std::ranges::adjacent_find(written, std::greater_equal()) == written.end());
    EXPECT_TRUE(std::ranges::includes(written, wanted)) << "round " << round;
  }
}

TEST(PacketBuffer, PastItsBoundTheOldestGopsGoAndAreCounted) {
  PacketBuffer buffer;
  std::size_t lost = 0;
  for (int frame = 0; frame < 100; ++frame) {
    buffer.add(numbered_packet(frame, 10, 1 << 20));
    buffer.want_since({});
    lost += buffer.trim({});
  }
  EXPECT_EQ(lost, 40);
  EXPECT_EQ(buffer.cut().value().video.front().time, frame_time(40));
}

TEST(PacketBuffer, WhatALaterEventPassedOverIsKeptForOneThatComesLate) {
  PacketBuffer buffer;
  for (int frame = 0; frame < 300; ++frame) buffer.add(numbered_packet(frame, 10));
  buffer.want(frame_time(255), frame_time(400));
  EXPECT_EQ(buffer.cut().value().video.front().time, frame_time(250));

  PacketBuffer earlier = buffer.take_skipped().at(0);
  EXPECT_FALSE(earlier.holds(frame_time(250), frame_time(260)));
  ASSERT_TRUE(earlier.holds(frame_time(105), frame_time(260)));
  earlier.want(frame_time(105), frame_time(260));
  MediaTime reached = frame_time(100);
  while (const auto cut = earlier.cut()) ASSERT_EQ(cut->video.front().time, std::exchange(reached, cut->end));
  EXPECT_EQ(reached, frame_time(250));
}

TEST(PacketBuffer, AHurriedCutTakesWhatHasCome) {
  PacketBuffer buffer;
  for (int frame = 0; frame < 3; ++frame) buffer.add(numbered_packet(frame, 10));
  buffer.want(frame_time(0), frame_time(100));
  EXPECT_FALSE(buffer.cut());
  EXPECT_EQ(buffer.cut(true).value().end, frame_time(2));
}

TEST(Triggers, ByDefaultEveryTypeOfEventIsRecorded) {
  for (const std::string_view type : events::type_names) {
    const auto span = Triggers().note({.type = events::parse_type(type).value(), .media_time = MediaTime(100s)}, {});
    EXPECT_TRUE(span && span->from <= MediaTime(95s) && span->until == MediaTime(110s)) << type;
  }
}

TEST(Triggers, AnObjectHoldsTheRecordingOnlyWhileSomethingMoves) {
  const config::Recording settings{.mode = config::RecordMode::events, .triggers = {"object"}};
  Triggers triggers;
  const auto note = [&](const char* type, double time) {
    return triggers.note({.type = events::parse_type(type).value(),
                          .media_time = MediaTime(from_seconds(time)),
                          .track = events::TrackView{1}},
                         settings);
  };
  EXPECT_FALSE(note("motion.start", 10));
  EXPECT_EQ(note("object.start", 11).value().from, MediaTime(6s));
  EXPECT_TRUE(triggers.lasting(settings, MediaTime(12s)));
  EXPECT_EQ(note("motion.end", 50).value().until, MediaTime(60s));
  EXPECT_FALSE(triggers.lasting(settings, MediaTime(51s)));
}

TEST(Triggers, APersonWhoStandsStillIsRecordedForMinutes) {
  Triggers triggers;
  events::Event event{.type = events::Type::object_start, .media_time = MediaTime(10s), .track = {{1, "person"}}};
  triggers.note(event, {});
  EXPECT_TRUE(triggers.lasting({}, MediaTime(4min)));
  EXPECT_FALSE(triggers.lasting({}, MediaTime(6min)));
  event.type = events::Type::object_end;
  triggers.note(event, {});
  EXPECT_FALSE(triggers.lasting({}, MediaTime(1min)));
}

}  // namespace
}  // namespace watchword::archive

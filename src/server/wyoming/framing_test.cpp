#include "server/wyoming/framing.hpp"

#include <gtest/gtest.h>

#include <random>

namespace watchword::wyoming {
namespace {

Result<std::vector<Event>> decode(const std::vector<std::string_view>& pieces) {
  Decoder decoder;
  std::vector<Event> events;
  for (const std::string_view piece : pieces) {
    decoder.append(piece);
    for (;;) {
      Result<std::optional<Event>> next = decoder.next();
      if (!next) return std::unexpected(next.error());
      if (!*next) break;
      events.push_back(std::move(**next));
    }
  }
  return events;
}

std::optional<Fault> fault_in(const std::string& bytes) {
  const auto events = decode({bytes});
  return events ? std::nullopt : std::optional(events.error().fault);
}

TEST(Framing, AnyCuttingGivesTheSameEvents) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::vector<Event> events(1 + random() % 5);
    std::string bytes;
    for (Event& event : events) {
      event.type = "type-" + std::to_string(random() % 3);
      if (random() % 2 == 0) event.data = {{"text", "zwölf\n}"}, {"rate", random()}};
      event.payload.resize(random() % 2 * (random() % 300));
      for (char& byte : event.payload) byte = std::string_view("\n{}\"\0\xff", 6)[random() % 6];
      bytes += encode(event);
    }
    std::vector<std::string_view> pieces;
    const std::size_t longest = round % 2 == 0 ? 2 : 400;
    for (std::size_t start = 0; start < bytes.size(); start += pieces.back().size()) {
      pieces.push_back(std::string_view(bytes).substr(start, random() % longest));
    }
    EXPECT_TRUE(decode(pieces).value() == events) << "round " << round;
  }
}

TEST(Framing, DataAfterTheLineIsMergedOverDataWithinIt) {
  const auto events = decode({R"({"type": "a", "data": {"x": 1, "y": 2}, "data_length": 8})", "\r\n", R"({"y": 3})"});
  ASSERT_EQ(events.value().size(), 1U);
  EXPECT_EQ(events->front().data.dump(), R"({"x":1,"y":3})");
}

TEST(Framing, NullMeansAbsent) {
  const auto events = decode({R"({"type": "a", "data": null, "data_length": null, "payload_length": null})", "\n"});
  EXPECT_TRUE(events.value() == std::vector<Event>{{.type = "a"}});
}

TEST(Framing, RefusesWhatIsNotAnEvent) {
  for (const std::string line : {"GET / HTTP/1.1", "[]", "{}", R"({"type": 1})", R"({"type": "a", "data": []})",
                                 R"({"type": "a", "payload_length": -1})", R"({"type": "a", "data_length": "2"})",
                                 "{\"type\": \"\xff\"}", "{\"type\": \"a\", \"data_length\": 2}\n[]"}) {
    EXPECT_EQ(fault_in(line + "\n"), Fault::invalid) << line;
  }
}

TEST(Framing, RefusesWhatIsTooLargeBeforeItComes) {
  const auto announcing = [](std::string_view name, std::size_t bytes) {
    return formatted("{{\"type\": \"a\", \"{}\": {}}}\n", name, bytes);
  };
  EXPECT_EQ(fault_in(announcing("payload_length", Decoder::max_payload_bytes)), std::nullopt);
  EXPECT_EQ(fault_in(announcing("payload_length", Decoder::max_payload_bytes + 1)), Fault::too_large);
  EXPECT_EQ(fault_in(announcing("data_length", Decoder::max_data_bytes + 1)), Fault::too_large);
  EXPECT_EQ(fault_in(std::string(Decoder::max_header_bytes + 1, ' ')), Fault::too_large);
  const std::string nested = std::string(999, '[') + std::string(999, ']');
  EXPECT_EQ(fault_in(formatted("{{\"type\": \"a\", \"x\": {}}}\n", nested)), Fault::too_large);
}

}  // namespace
}  // namespace watchword::wyoming

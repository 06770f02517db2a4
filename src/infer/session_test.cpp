#include "infer/session.hpp"

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "base/testing.hpp"
#include "infer/free_axes.hpp"
#include "infer/testing.hpp"

namespace watchword::infer {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// y = x + x, for a list of any length.
Session doubling_session(ElementType type = ElementType::float32) {
  Graph graph;
  const Graph::Value x = graph.input({"x", type, {any_length}});
  graph.output({"y", type, {any_length}}, graph.apply("Add", {x, x}));
  return Session::build(std::move(graph)).value();
}

std::vector<Tensor> one_list(std::vector<float> values) {
  const Shape shape{std::ssize(values)};
  return {Tensor(shape, std::move(values))};
}

TEST(Session, CallerUsesFloat32WhetherTheModelUses32Or16Bits) {
  for (const ElementType type : {ElementType::float32, ElementType::float16}) {
    const Session session = doubling_session(type);
    EXPECT_EQ(session.inputs().front().type, type);
    EXPECT_THAT(session.run(one_list({1.5, -2})).value().front().values(), ElementsAre(3, -4));
  }
}

TEST(Session, ManyThreadsRunAtOnceWithTheirOwnSizes) {
  const Session session = doubling_session();
  std::vector<std::jthread> threads(4);
  for (int index = 0; index < 4; ++index) {
    threads[index] = std::jthread([&session, index] {
      for (int length = 1; length < 50; ++length) {
        const auto outputs = session.run(one_list(std::vector<float>(length, index))).value();
        EXPECT_THAT(outputs.front().values(), ::testing::ElementsAreArray(std::vector<float>(length, 2 * index)));
      }
    });
  }
}

TEST(Session, StopCancelsOneRunAndNotTheNext) {
  const Session session = doubling_session();
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(session.run(one_list({1}), stop.get_token()).error().fault, Fault::cancelled);
  EXPECT_TRUE(session.run(one_list({1})));
}

TEST(Session, WrongInputsAreAnError) {
  const Session session = doubling_session();
  EXPECT_EQ(session.run({}).error().fault, Fault::invalid);
  EXPECT_EQ(session.run(std::array{Tensor({1, 1}, std::vector<float>{1})}).error().fault, Fault::invalid);
}

TEST(Session, DamagedFileIsNamed) {
  const testing::TemporaryFolder folder;
  for (const char* content : {"", "<html>Not found</html>", "\x08\x07\x3a\x7f\x01"}) {
    const auto file = testing::write_bytes(folder.path() / "bad.onnx", content);
    EXPECT_THAT(Session::open(file).error().message, HasSubstr("bad.onnx is damaged"));
  }
}

TEST(Graph, OperatorsTakeAttributesAndGiveSeveralOutputs) {
  Graph graph;
  const Graph::Value leaky = graph.apply("LeakyRelu", {graph.input({.name = "x", .shape = {3}})}, {{"alpha", 0.5F}});
  const auto lowest = graph.apply_many("TopK", 2, {leaky, graph.integers({1})}, {{"largest", 0}});
  graph.output({.name = "value", .shape = {2}},
               graph.apply("Pad", {lowest[0], graph.integers({0, 1})}, {{"mode", "edge"}}));
  graph.output({"index", ElementType::int64, {1}}, lowest[1]);
  const auto outputs = Session::build(std::move(graph)).value().run(one_list({1, -4, 2})).value();
  EXPECT_THAT(outputs[0].values(), ElementsAre(-2, -2));
  EXPECT_THAT(outputs[1].values<std::int64_t>(), ElementsAre(1));
}

TEST(Graph, UnknownOperatorIsNamed) {
  Graph graph;
  graph.output({.name = "y", .shape = {1}}, graph.apply("Levitate", {graph.input({.name = "x", .shape = {1}})}));
  EXPECT_THAT(Session::build(std::move(graph)).error().message, HasSubstr("Levitate"));
}

TEST(FreeAxes, FixedModelRunsAtAnotherSize) {
  REQUIRE_SHARED_DATA();
  const std::string fixed = testing::read_bytes(testing::shared_data() / "models/yolox_nano.onnx");
  const Session session = Session::parse(with_free_axes(fixed, {{"images", {2, 3}}, {"output", {1}}}).value()).value();
  EXPECT_THAT(session.inputs().front().shape, ElementsAre(1, 3, any_length, any_length));
  const auto outputs = session.run(std::array{Tensor({1, 3, 32, 64}, std::vector<float>(3 * 32 * 64))}).value();
  EXPECT_THAT(outputs.front().shape(), ElementsAre(1, 32 + 8 + 2, 85));
}

TEST(FreeAxes, CutOrGarbledModelIsNeverReadPastItsEnd) {
  // A graph whose input "x" has the shape [5].
  const std::string model = "\x3a\x0f\x5a\x0d\x0a\x01x\x12\x08\x0a\x06\x12\x04\x0a\x02\x08\x05";
  const FreeAxes axes{{"x", {0}}};
  EXPECT_THAT(with_free_axes(model, axes).value(), ::testing::EndsWith("x_0"));
  for (std::size_t length = 1; length < model.size(); ++length)
    EXPECT_FALSE(with_free_axes(model.substr(0, length), axes));

  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string garbled = model;
    garbled[random() % garbled.size()] = static_cast<char>(random());
    const auto edited = with_free_axes(garbled, axes);
    EXPECT_TRUE(edited ? edited->size() < 2 * model.size() : edited.error().fault == Fault::invalid);
  }
}

}  // namespace
}  // namespace watchword::infer

#include "infer/layers.hpp"

#include <gmock/gmock.h>

#include <ranges>

#include "base/format.hpp"
#include "base/testing.hpp"
#include "infer/testing.hpp"

namespace watchword::infer {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

Safetensors weights_of(const std::map<std::string, Tensor>& tensors) {
  std::string header;
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t begin = data.size();
    data.append(static_cast<const char*>(tensor.data()), tensor.values().size_bytes());
    header += formatted(R"({}"{}":{{"dtype":"F32","shape":{},"data_offsets":[{},{}]}})", header.empty() ? "" : ",",
                        name, shape_text(tensor.shape()), begin, data.size());
  }
  const testing::TemporaryFolder folder;
  const std::string bytes = testing::safetensors_bytes("{" + header + "}", data);
  return Safetensors::open(testing::write_bytes(folder.path() / "model.safetensors", bytes)).value();
}

Tensor floats(Shape shape, std::vector<float> values) { return {std::move(shape), std::move(values)}; }

/// Ends `layers` with `value`, and runs it.
Result<std::vector<float>> evaluate(Layers& layers, const Graph::Value& value) {
  layers.output({.name = "y", .shape = {any_length}}, layers.apply("Reshape", {value, layers.integers({-1})}));
  return std::move(layers).finish(1).transform(
      [](const Session& session) { return session.run({}).value().front().values() | std::ranges::to<std::vector>(); });
}

TEST(Layers, LinearGivesNearlyTheSameInBothPrecisions) {
  const Safetensors weights =
      weights_of({{"fc.weight", floats({2, 3}, {1, 2, 3, -0.1F, 0, 0.1F})}, {"fc.bias", floats({2}, {10, 20})}});
  for (const auto precision : {Layers::Precision::exact, Layers::Precision::int8}) {
    Layers layers(weights);
    const auto y = layers.linear(layers.constant(floats({1, 3}, {1, 0, -2})), "fc", 3, 2, precision);
    EXPECT_THAT(evaluate(layers, y).value(), Pointwise(FloatNear(0.02F), {5.0F, 19.7F}));
  }
}

TEST(Layers, AHugeRowDoesNotDrownTheOthersInInt8) {
  Layers layers(weights_of({{"fc.weight", floats({1, 2}, {1, 1})}}));
  const auto rows = layers.constant(floats({3, 2}, {0, 0, 0.3F, -0.1F, 1000, 0}));
  const auto y = evaluate(layers, layers.linear(rows, "fc", 2, 1, Layers::Precision::int8)).value();
  EXPECT_THAT(y, ::testing::ElementsAre(0, FloatNear(0.2F, 0.005F), FloatNear(1000, 10)));
}

TEST(Layers, LinearNeedsNoBias) {
  for (const auto precision : {Layers::Precision::exact, Layers::Precision::int8}) {
    Layers layers(weights_of({{"fc.weight", floats({1, 1}, {3})}}));
    const auto y = layers.linear(layers.constant(floats({1, 1}, {2})), "fc", 1, 1, precision);
    EXPECT_THAT(evaluate(layers, y).value(), Pointwise(FloatNear(0.02F), {6.0F}));
  }
}

TEST(Layers, BatchNormIsFoldedIntoTheConvolution) {
  Layers layers(weights_of({{"conv.weight", floats({2, 1, 1, 1}, {2, -1})},
                            {"bn.weight", floats({2}, {3, 1})},
                            {"bn.bias", floats({2}, {1, 0})},
                            {"bn.running_mean", floats({2}, {4, 0})},
                            {"bn.running_var", floats({2}, {4, 0.25})}}));
  const auto y = layers.convolution(layers.constant(floats({1, 1, 1, 1}, {5})), "conv", "bn", {1, 2});
  EXPECT_THAT(evaluate(layers, y).value(), Pointwise(FloatNear(0.001F), {10.0F, -10.0F}));
}

TEST(Layers, FirstMissingWeightIsReported) {
  Layers layers(weights_of({}));
  const auto y = layers.layer_norm(layers.parameter("start", {1, 2}), "norm", 2);
  EXPECT_THAT(evaluate(layers, y).error().message, ::testing::HasSubstr("no tensor start"));
}

TEST(Layers, StopCancelsTheBuild) {
  std::stop_source stop;
  Layers layers(weights_of({{"w", floats({1}, {1})}}), stop.get_token());
  stop.request_stop();
  EXPECT_EQ(evaluate(layers, layers.parameter("w", {1})).error().fault, Fault::cancelled);
}

}  // namespace
}  // namespace watchword::infer

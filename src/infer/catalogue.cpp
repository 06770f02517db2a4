#include "infer/catalogue.hpp"

namespace watchword::infer {
namespace {

ModelSource yolox_source(const std::string& size, std::string sha256) {
  return {.name = "yolox-" + size,
          .purpose = "detector",
          .licence = "Apache-2.0",
          .address = "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0",
          .files = {{"yolox_" + size + ".onnx", std::move(sha256), 64'000'000}}};
}

}  // namespace

std::span<const ModelSource> catalogue() {
  static const std::vector<ModelSource> sources{
      yolox_source("nano", "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d"),
      yolox_source("tiny", "427cc366d34e27ff7a03e2899b5e3671425c262ea2291f88bb942bc1cc70b0f7"),
      yolox_source("s", "c5c2d13e59ae883e6af3b45daea64af4833a4951c92d116ec270d9ddbe998063"),
      {.name = "detr-resnet-50",
       .purpose = "detector",
       .licence = "Apache-2.0",
       .repository = "facebook/detr-resnet-50",
       .revision = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
       .files = {{"model.safetensors", "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
                  166'587'896}}},
  };
  return sources;
}

}  // namespace watchword::infer

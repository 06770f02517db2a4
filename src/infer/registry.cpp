#include "infer/registry.hpp"

#include <algorithm>

namespace watchword::infer {
namespace {

Model yolox_model(const std::string& size, std::string sha256, Automatic automatic = Automatic::never) {
  return {.name = "yolox-" + size,
          .task = Task::detector,
          .family = Family::yolo,
          .licence = "Apache-2.0",
          .automatic = automatic,
          .coco_labels = true,
          .address = "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0",
          .files = {{"yolox_" + size + ".onnx", std::move(sha256), 64'000'000}}};
}

Model whisper_model(const std::string& size, std::string revision, std::string config_sha256,
                    std::string generation_sha256, std::string weights_sha256, std::uint64_t weights_bytes) {
  return {.name = "whisper-" + size,
          .task = Task::speech,
          .family = Family::whisper,
          .licence = "Apache-2.0",
          .repository = "openai/whisper-" + size,
          .revision = std::move(revision),
          .files = {{"config.json", std::move(config_sha256), 10'000},
                    {"generation_config.json", std::move(generation_sha256), 10'000},
                    {"tokenizer.json", "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566", 2'480'466},
                    {"model.safetensors", std::move(weights_sha256), weights_bytes}}};
}

}  // namespace

std::span<const Model> registry() {
  static const std::vector<Model> models{
      yolox_model("nano", "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d", Automatic::first_choice),
      yolox_model("tiny", "427cc366d34e27ff7a03e2899b5e3671425c262ea2291f88bb942bc1cc70b0f7"),
      yolox_model("s", "c5c2d13e59ae883e6af3b45daea64af4833a4951c92d116ec270d9ddbe998063"),
      {.name = "picodet-s",
       .task = Task::detector,
       .family = Family::yolo,
       .licence = "Apache-2.0",
       .coco_labels = true,
       .address = "https://paddledet.bj.bcebos.com/deploy/third_engine",
       .files = {{"picodet_s_416_coco.onnx", "cdab77bdde16e4f76bec734c4e5791801d1739e4c7ec1995e0e110e04300d0c2",
                  16'000'000}}},
      {.name = "detr-resnet-50",
       .task = Task::detector,
       .family = Family::detr,
       .licence = "Apache-2.0",
       .automatic = Automatic::second_choice,
       .coco_labels = true,
       .repository = "facebook/detr-resnet-50",
       .revision = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
       .files = {{"model.safetensors", "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
                  166'587'896}}},
      whisper_model("tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
                    "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
                    "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
                    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395", 151'061'672),
      whisper_model("base", "e37978b90ca9030d5170a5c07aadb050351a65bb",
                    "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
                    "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
                    "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b", 290'403'936),
      whisper_model("small", "973afd24965f72e36ca33b3055d56a652f456b4d",
                    "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4",
                    "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
                    "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b", 966'995'080),
      {.name = "campplus",
       .task = Task::speakers,
       .family = Family::campplus,
       .licence = "Apache-2.0",
       .address = "https://github.com/k2-fsa/sherpa-onnx/releases/download/speaker-recongition-models",
       .files = {{"3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
                  "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2", 28'281'164}}},
  };
  return models;
}

const Model* find_model(std::string_view name) {
  const auto found = std::ranges::find(registry(), name, &Model::name);
  return found == registry().end() ? nullptr : &*found;
}

std::vector<std::string> model_names(Task task) {
  std::vector<std::string> names;
  for (const Model& model : registry()) {
    if (model.task == task) names.push_back(model.name);
  }
  return names;
}

std::string_view task_name(Task task) {
  constexpr std::array<std::string_view, 3> names{"detector", "speech", "speakers"};
  return names[std::to_underlying(task)];
}

}  // namespace watchword::infer

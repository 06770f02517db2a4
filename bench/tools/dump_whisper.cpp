// Writes what the float path makes of FOLDER/samples beside it: features, the encoder's states and greedy tokens.

#include <fstream>

#include "infer/mapped_file.hpp"
#include "speech/engines/whisper/encoder.hpp"
#include "speech/engines/whisper/load.hpp"
#include "speech/segments.hpp"

namespace {

using namespace watchword;
using namespace watchword::whisper;
using Path = std::filesystem::path;

void write_floats(const Path& file, std::span<const float> values) {
  std::ofstream(file, std::ios::binary).write(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

Result<> dump_encoder(const Path& model, std::span<const float> samples, const Path& folder) {
  const auto checkpoint = read_checkpoint(model);
  if (!checkpoint) return std::unexpected(checkpoint.error());
  write_floats(folder / "features", MelSpectrogram(checkpoint->sizes.mel_bins)(samples, 2 * window_positions));
  Cores cores(1);
  const Cores::Claim claim(cores);
  return Encoder::build(*checkpoint, config::Precision::exact, infer::Device::cpu, 1, {})
      .and_then([&](const Encoder& encoder) { return encoder.encode(samples, Layout::full(), cores, {}); })
      .transform([&](const Encoding& encoding) { write_floats(folder / "states", encoding.states); });
}

Result<> dump_tokens(const Path& model, std::span<const float> samples, const char* prompt, const Path& folder) {
  return load(model, {.precision = config::Precision::exact})
      .and_then([&](const auto& recognizer) {
        return recognizer->recognize(samples, {.prompt = prompt}, {.effort = speech::Effort::quick}, {});
      })
      .transform([&](const speech::Recognition& recognition) {
        std::ofstream file(folder / "tokens");
        for (const speech::Word& word : speech::words_of(recognition.segments)) {
          for (const int token : word.tokens) file << token << '\n';
        }
      });
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) {
    std::fputs("usage: dump_whisper MODEL FOLDER PROMPT\n", stderr);
    return 2;
  }
  const Path folder = arguments[2];
  const Result<> done = infer::MappedFile::open(folder / "samples").and_then([&](const infer::MappedFile& file) {
    const std::span samples(reinterpret_cast<const float*>(file.bytes().data()), file.bytes().size() / sizeof(float));
    return dump_encoder(arguments[1], samples, folder).and_then([&] {
      return dump_tokens(arguments[1], samples, arguments[3], folder);
    });
  });
  if (!done) std::fputs((done.error().message + '\n').c_str(), stderr);
  return done ? 0 : 1;
}

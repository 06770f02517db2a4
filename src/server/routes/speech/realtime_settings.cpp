#include "server/routes/speech/realtime_settings.hpp"

#include "base/text.hpp"
#include "media/mono_converter.hpp"

namespace watchword::server {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> beta_formats{
    {{"audio/pcm", "pcm16"}, {"audio/pcmu", "g711_ulaw"}, {"audio/pcma", "g711_alaw"}}};

/// Null counts as absent.
template <class T>
void take_member(const Json& object, const char* key, T& target) {
  if (object.contains(key) && !object[key].is_null()) object[key].get_to(target);
}

/// ITU-T G.711: a sign, three bits of exponent and four of mantissa.
std::int16_t expand_g711(unsigned byte, bool is_a_law) {
  const unsigned code = is_a_law ? byte ^ 0x55U : ~byte;
  const unsigned exponent = (code >> 4U) & 7U;
  const unsigned mantissa = code & 15U;
  const unsigned a_law = exponent == 0 ? (mantissa << 4U) + 8 : ((mantissa << 4U) + 264) << (exponent - 1);
  const int size = static_cast<int>(is_a_law ? a_law : (((mantissa << 3U) + 132) << exponent) - 132);
  return static_cast<std::int16_t>(((code & 0x80U) != 0) == is_a_law ? size : -size);
}

}  // namespace

Result<RealtimeSettings> RealtimeSettings::updated(const Json& session) const try {
  if (!session.is_object()) return std::unexpected(Error{Fault::invalid, "the update needs a session", "session"});
  RealtimeSettings next = *this;
  const bool is_beta = !session.contains("audio");
  const Json input = is_beta ? session : session["audio"].value("input", Json::object());
  const Json transcription = input.value(is_beta ? "input_audio_transcription" : "transcription", Json());
  take_member(transcription, "model", next.request.model);
  take_member(transcription, "language", next.request.language);
  take_member(transcription, "languages", next.request.languages);
  take_member(transcription, "prompt", next.request.prompt);
  take_member(transcription, "keywords", next.request.keywords);
  if (input.contains("turn_detection")) next.detects_turns = !input["turn_detection"].is_null();
  if (const Json threshold = input.value("/turn_detection/threshold"_json_pointer, Json()); !threshold.is_null())
    next.request.voice_threshold = threshold.get<float>();
  take_member(input, "input_audio_format", next.format);
  take_member(input.value("format", Json()), "type", next.format);
  take_member(input.value("format", Json()), "rate", next.rate);
  const auto known = std::ranges::find_if(
      beta_formats, [&](const auto& names) { return is_among(next.format, {names.first, names.second}); });
  if (known == beta_formats.end())
    return std::unexpected(Error{Fault::invalid, "the format must be audio/pcm, audio/pcmu or audio/pcma", "format"});
  next.format = known->first;
  return media::check_format(next.pcm_format()).transform([&] { return next; });
} catch (const Json::exception&) {
  return std::unexpected(Error{Fault::invalid, "a member of the session has the wrong type", "session"});
}

Json RealtimeSettings::to_session(const std::string& id, bool beta) const {
  Json transcription{{"model", request.model.empty() ? "whisper-1" : request.model}, {"prompt", request.prompt}};
  if (!request.language.empty()) transcription["language"] = request.language;
  const Json turns =
      detects_turns ? Json{{"type", "server_vad"}, {"prefix_padding_ms", 500}, {"silence_duration_ms", 600}} : Json();
  Json session{{"id", id}, {"object", "realtime.transcription_session"}};
  if (beta) {
    const auto names = std::ranges::find(beta_formats, format, [](const auto& each) { return each.first; });
    session.update({{"input_audio_format", names->second},
                    {"input_audio_transcription", transcription},
                    {"turn_detection", turns}});
    return session;
  }
  Json sound{{"type", format}};
  if (format == "audio/pcm") sound["rate"] = rate;
  session["type"] = "transcription";
  session["audio"]["input"] = {{"format", sound}, {"transcription", transcription}, {"turn_detection", turns}};
  return session;
}

std::string RealtimeSettings::to_pcm(std::string sound) const {
  if (format == "audio/pcm") return sound;
  std::vector<std::int16_t> samples;
  samples.reserve(sound.size());
  for (const char byte : sound)
    samples.push_back(expand_g711(static_cast<unsigned char>(byte), format == "audio/pcma"));
  return {reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(std::int16_t)};
}

}  // namespace watchword::server

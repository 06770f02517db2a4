#include "camera/stream/probe.hpp"

#include "access/certificate_pins.hpp"
#include "app/setup.hpp"
#include "base/format.hpp"
#include "base/url.hpp"
#include "store/database.hpp"

namespace watchword::app {
namespace {

/// With the name that a camera's own settings page uses.
std::string plain_name(const std::string& codec) {
  static const std::map<std::string, std::string> names{
      {"h264", "H.264"},       {"hevc", "H.265"},         {"pcm_alaw", "G.711A"}, {"pcm_mulaw", "G.711U"},
      {"adpcm_g726", "G.726"}, {"adpcm_g726le", "G.726"}, {"adpcm_g722", "G.722"}};
  return names.contains(codec) ? formatted("{} ({})", codec, names.at(codec)) : codec;
}

/// The database of the server that would run here. Null if there is none, for a probe makes none.
Result<std::unique_ptr<store::Database>> database_if_any(const Options& options) {
  return read_configuration(options).and_then([&](const config::Configuration& configuration) {
    const config::Server settings = server_settings(configuration, options);
    return store::Database::inspect(settings.data, settings.database).and_then([&](auto found) {
      return found ? store::Database::visit(settings.data, settings.database) : nullptr;
    });
  });
}

/// Holds the source to the server's pins, and gives the certificate that it showed.
Result<camera::Probe> probe_checked(const Options& options, std::optional<Certificate>& certificate) {
  const std::string& source = options.inputs.front();
  const auto url = parse_url(source);
  const auto database = url && url->scheme.ends_with('s') ? database_if_any(options) : nullptr;
  if (!database) return std::unexpected(database.error());
  const auto pins = *database ? std::make_unique<access::CertificatePins>(**database) : nullptr;
  if (const Result<> read = pins ? pins->refresh() : Result<>(); !read) return std::unexpected(read.error());
  const auto trust = [&](const Certificate& shown) {
    certificate = shown;
    return pins ? pins->trust()(shown) : Result<>();
  };
  auto seen = camera::probe_source({.url = source, .trust = trust});
  if (const Result<> stored = pins ? pins->refresh() : Result<>(); !stored) return std::unexpected(stored.error());
  return seen;
}

void print_video(const camera::Probe& seen) {
  print_line("Codec:      {}\nPicture:    {}x{}", plain_name(seen.codec), seen.picture.size().width,
             seen.picture.size().height);
  print_line("Rate:       {:.1f} fps, {:.0f} kbit/s, measured over {:.1f} s", seen.fps, seen.kbps,
             to_seconds(seen.watched));
  print_line("Keyframes:  {} {:.1f} s", seen.keyframe_interval ? "every" : "further apart than",
             to_seconds(seen.keyframe_interval.value_or(seen.watched)));
}

}  // namespace

Result<> probe(const Options& options) {
  const std::string shown = hide_url_password(options.inputs.front());
  std::optional<Certificate> certificate;
  const auto seen = probe_checked(options, certificate);
  if (!seen) return fail(seen.error().fault, "{}: {}", shown, seen.error().message);

  print_line("Source:     {}", shown);
  if (seen->sound_only) {
    print_line("Picture:    none; it sends only sound");
  } else {
    print_video(*seen);
  }
  print_line("Sound:      {}", seen->sound_codec.empty() ? "none" : plain_name(seen->sound_codec));
  if (certificate) {
    print_line("TLS:        {}, SHA-256 {}",
               certificate->vouched ? "signed by a known authority" : "signed by no known authority",
               certificate->fingerprint);
  }
  for (const std::string& advice : seen->advice) print_line("- {}", advice);
  if (seen->advice.empty()) print_line("Nothing needs changing.");
  return {};
}

}  // namespace watchword::app

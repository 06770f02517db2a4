#include "media/sound_tracks.hpp"

#include "base/number.hpp"
#include "base/text.hpp"

namespace watchword::media {
namespace {

/// The codes of ISO 639-2 that containers use, each with that of ISO 639-1, for the languages that are transcribed.
constexpr std::string_view language_codes =
    " afr=af alb=sq amh=am ara=ar arm=hy asm=as aze=az bak=ba baq=eu bel=be ben=bn bod=bo bos=bs bre=br bul=bg bur=my"
    " cat=ca ces=cs chi=zh cmn=zh cym=cy cze=cs dan=da deu=de dut=nl ell=el eng=en est=et eus=eu fao=fo fas=fa fil=tl"
    " fin=fi fra=fr fre=fr geo=ka ger=de glg=gl gre=el guj=gu hat=ht hau=ha heb=he hin=hi hrv=hr hun=hu hye=hy ice=is"
    " ind=id isl=is ita=it jav=jv jpn=ja kan=kn kat=ka kaz=kk khm=km kor=ko lao=lo lat=la lav=lv lin=ln lit=lt ltz=lb"
    " mac=mk mal=ml mao=mi mar=mr may=ms mkd=mk mlg=mg mlt=mt mon=mn mri=mi msa=ms mya=my nep=ne nld=nl nno=nn nob=no"
    " nor=no oci=oc pan=pa per=fa pol=pl por=pt pus=ps ron=ro rum=ro rus=ru san=sa sin=si slk=sk slo=sk slv=sl sna=sn"
    " snd=sd som=so spa=es sqi=sq srp=sr sun=su swa=sw swe=sv tam=ta tat=tt tel=te tgk=tg tgl=tl tha=th tib=bo tuk=tk"
    " tur=tr ukr=uk urd=ur uzb=uz vie=vi wel=cy yid=yi yor=yo zho=zh";

std::string short_code(std::string_view given) {
  std::string code = to_lower(trim(given.substr(0, given.find_first_of("-_"))));
  const auto at = language_codes.find(" " + code + "=");
  return at == std::string_view::npos ? code : std::string(language_codes.substr(at + 5, 2));
}

/// Empty unless it has a plain one.
std::string language_of(const AVStream& stream) {
  const AVDictionaryEntry* const tag = av_dict_get(stream.metadata, "language", nullptr, 0);
  const std::string code = tag == nullptr ? "" : short_code(tag->value);
  const bool is_plain =
      code.size() <= 3 && std::ranges::all_of(code, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return is_plain && code != "und" ? code : "";
}

std::string listed(const std::vector<AVStream*>& tracks, const std::function<bool(const AVStream*)>& wanted) {
  std::string text;
  for (std::size_t at = 0; at < std::min<std::size_t>(tracks.size(), 50); ++at) {
    if (!wanted(tracks[at])) continue;
    const std::string language = language_of(*tracks[at]);
    text += formatted("{}{}{}", text.empty() ? "" : ", ", at + 1, language.empty() ? "" : " (" + language + ")");
  }
  return text;
}

}  // namespace

Result<ChosenTrack> choose_sound_track(const AVFormatContext& input, std::string_view wanted) {
  std::vector<AVStream*> tracks;
  std::ranges::copy_if(std::span(input.streams, input.nb_streams), std::back_inserter(tracks),
                       [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; });
  if (tracks.empty()) return fail(Fault::invalid, "it has no audio track, so there is no sound to transcribe");

  if (wanted = trim(wanted); !wanted.empty()) {
    const auto number = parse_integer(wanted);
    if (number >= 1 && number <= std::ssize(tracks)) return ChosenTrack{tracks[*number - 1]};
    const auto found =
        std::ranges::find(tracks, short_code(wanted), [](const AVStream* each) { return language_of(*each); });
    if (!number && found != tracks.end()) return ChosenTrack{*found};
    return std::unexpected(
        Error{Fault::invalid,
              formatted("it has no sound track \"{}\", but only {}", wanted, listed(tracks, [](auto) { return true; })),
              "track"});
  }
  AVStream* const best = std::ranges::max(tracks, {}, [](const AVStream* each) {
    const bool is_side_track = (each->disposition & (AV_DISPOSITION_VISUAL_IMPAIRED | AV_DISPOSITION_COMMENT)) != 0;
    return std::tuple(avcodec_find_decoder(each->codecpar->codec_id) != nullptr,
                      (each->disposition & AV_DISPOSITION_DEFAULT) != 0, !is_side_track);
  });
  if (tracks.size() == 1) return ChosenTrack{best};
  return ChosenTrack{
      best, formatted("only sound track {} was transcribed; the file also has track {}, which `track` can choose",
                      listed(tracks, [&](auto each) { return each == best; }),
                      listed(tracks, [&](auto each) { return each != best; }))};
}

}  // namespace watchword::media

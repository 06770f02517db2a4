import type { OnvifOffer, OnvifStream } from "../../api/setup.ts";
import { SelectField } from "../../ui/select-field.tsx";
import type { Source } from "./source.ts";
import { formatText } from "./streams.ts";

/** The fields that a choice of streams fills in. */
export function sourceFrom(offer: OnvifOffer, main: OnvifStream | undefined, sub: OnvifStream | undefined) {
  const steered = [main, ...offer.streams].find((stream) => stream?.ptz);
  return {
    url: main?.url ?? "",
    analysis_url: sub && sub.url !== main?.url ? sub.url : "",
    onvif_url: steered ? offer.url : "",
    onvif_profile: steered?.profile ?? "",
  };
}

interface Props {
  offer: OnvifOffer;
  source: Source;
  onChange: (fields: Partial<Source>) => void;
}

export function StreamChoice({ offer, source, onChange }: Props) {
  const { streams, manufacturer, model } = offer;
  const streamAt = (url: string) => streams.find((stream) => stream.url === url);
  const choose = (main: string, sub: string) => onChange(sourceFrom(offer, streamAt(main), streamAt(sub)));
  const byUrl = new Map(streams.toReversed().map((stream) => [stream.url, `${stream.name} · ${formatText(stream)}`]));
  const options = [...byUrl].reverse();
  return (
    <>
      <p>
        <strong>
          <bdi>{[manufacturer, model].filter(Boolean).join(" ") || "The camera"}</bdi>
        </strong>{" "}
        has {options.length === 1 ? "one stream" : `${options.length} streams`}
        {source.onvif_url ? ", and can be steered." : "."}
      </p>
      <SelectField
        label="View and record"
        value={source.url}
        options={options}
        onChange={(url) => choose(url, source.analysis_url)}
      />
      <SelectField
        label="Analyse"
        value={source.analysis_url}
        options={[["", "The same stream"], ...options.filter(([url]) => url !== source.url)]}
        hint="A smaller stream saves CPU. A larger one finds smaller things."
        onChange={(url) => choose(source.url, url)}
      />
    </>
  );
}

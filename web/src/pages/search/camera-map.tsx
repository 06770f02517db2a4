import { useCallback, useState } from "preact/hooks";
import { urlOf } from "../../api/urls.ts";
import { useFetched } from "../../api/use-fetched.ts";
import { minute } from "../../time/period.ts";
import { momentText } from "../../time/wording.ts";
import { ErrorText } from "../../ui/notice.tsx";
import { counted } from "../../ui/wording.ts";
import { AreaPicker } from "./area-picker.tsx";
import { areaText, type Filters, parseArea } from "./filters.ts";
import { HeatLayer } from "./heat-layer.tsx";
import { fetchHeatMap } from "./requests.ts";

interface Props {
  camera: string;
  /** It keeps its identity while it stays the same. */
  filters: Filters;
  onArea: (area: string) => void;
}

/** A camera's picture, with where the tracks that match went. An area to search is drawn on it. */
export function CameraMap({ camera, filters, onArea }: Props) {
  const [layers, setLayers] = useState({ Heat: true, Paths: false });
  const [blind, setBlind] = useState(false);
  const load = useCallback(() => fetchHeatMap(camera, filters), [camera, filters]);
  const { last: map, error } = useFetched(load, minute);
  return (
    <section class="sheet camera-map" aria-label="Heat map and paths">
      <header>
        <h2>
          <bdi>{camera}</bdi>
        </h2>
        <div class="toggles">
          {Object.entries(layers).map(([name, on]) => (
            <button key={name} type="button" aria-pressed={on} onClick={() => setLayers({ ...layers, [name]: !on })}>
              {name}
            </button>
          ))}
        </div>
      </header>
      <div class="map-picture">
        {blind ? (
          <p>The camera has no picture now.</p>
        ) : (
          <img
            src={urlOf("/api/v1/cameras/{id}/snapshot.jpg", { path: { id: camera } })}
            alt="What the camera sees now"
            onError={() => setBlind(true)}
          />
        )}
        {map && layers.Heat && <HeatLayer map={map} />}
        {map && layers.Paths && (
          <svg class="map-paths" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
            {map.paths.map((path, index) => (
              <g key={index}>
                <polyline points={path.join(" ")} />
                <path d={`M${path.at(-1)?.join() ?? "0,0"}h0`} />
              </g>
            ))}
          </svg>
        )}
        <AreaPicker area={parseArea(filters.area)} onChange={(box) => onArea(areaText(box))} />
      </div>
      <ErrorText error={error} />
      {map && (
        <p class="hint">
          {counted(map.tracks, "track")}
          {map.since && ` since ${momentText(Date.parse(map.since))}; older ones are left out`}.
          {layers.Heat && map.tracks > 0 && " Red is where most passed."}
          {layers.Paths && map.tracks > 0 && " A path ends in a dot."}
          {layers.Paths && map.paths.length < map.tracks && ` ${map.paths.length} paths are drawn.`}
        </p>
      )}
      <p class="hint">Drag a box on the ground to find who walked or drove there.</p>
    </section>
  );
}

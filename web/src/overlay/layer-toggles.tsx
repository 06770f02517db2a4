import { type Layer, type Layers, layerNames } from "./layers.ts";

interface Props {
  layers: Layers;
  /** A camera on show has captions. */
  transcribed: boolean;
  /** A camera on show has a picture to draw on. */
  pictured: boolean;
  onChange: (layers: Layers) => void;
}

export function LayerToggles({ layers, transcribed, pictured, onChange }: Props) {
  const offered = (Object.keys(layerNames) as Layer[]).filter((layer) => (layer === "captions" ? transcribed : pictured));
  if (offered.length === 0) return null;
  return (
    <div class="toggles" role="group" aria-label="Overlay">
      {offered.map((layer) => (
        <button
          key={layer}
          type="button"
          aria-pressed={layers[layer]}
          title={layer === "motion" ? "Movement that is not yet a confirmed object" : undefined}
          onClick={() => onChange({ ...layers, [layer]: !layers[layer] })}
        >
          {layerNames[layer]}
        </button>
      ))}
    </div>
  );
}

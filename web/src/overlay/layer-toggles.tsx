import { type Layer, type Layers, layerNames } from "./layers.ts";

export function LayerToggles({ layers, onChange }: { layers: Layers; onChange: (layers: Layers) => void }) {
  return (
    <div class="toggles" role="group" aria-label="Overlay">
      {(Object.keys(layerNames) as Layer[]).map((layer) => (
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

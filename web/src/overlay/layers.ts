export const layerNames = {
  boxes: "Boxes",
  labels: "Labels",
  trails: "Trails",
  zones: "Zones",
  lines: "Lines",
  motion: "Motion",
} as const;

export type Layer = keyof typeof layerNames;
export type Layers = Record<Layer, boolean>;

const defaults: Layers = { boxes: true, labels: true, trails: true, zones: true, lines: true, motion: false };
const storageKey = "watchword.layers";

// Storage throws where the user blocks site data; the choice then lasts until the page is reloaded.

export function loadLayers(): Layers {
  try {
    return { ...defaults, ...(JSON.parse(localStorage.getItem(storageKey) ?? "{}") as Partial<Layers>) };
  } catch {
    return defaults;
  }
}

export function saveLayers(layers: Layers): void {
  try {
    localStorage.setItem(storageKey, JSON.stringify(layers));
  } catch (error) {
    console.warn("The overlay's settings were not saved:", error);
  }
}

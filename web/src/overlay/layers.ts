import { loadStored, store } from "../ui/storage.ts";

export const layerNames = {
  boxes: "Boxes",
  labels: "Labels",
  trails: "Trails",
  zones: "Zones",
  lines: "Lines",
  motion: "Motion",
  captions: "Captions",
} as const;

export type Layer = keyof typeof layerNames;
export type Layers = Record<Layer, boolean>;

const defaults: Layers = {
  boxes: true,
  labels: true,
  trails: true,
  zones: true,
  lines: true,
  motion: false,
  captions: true,
};
export const noLayers = Object.fromEntries(Object.keys(layerNames).map((layer) => [layer, false])) as Layers;
const storageKey = "watchword.layers";

export const loadLayers = () => loadStored(storageKey, defaults);
export const saveLayers = (layers: Layers) => store(storageKey, layers);

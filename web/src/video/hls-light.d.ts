// The light build has the same interface, but ships without types.
declare module "hls.js/light" {
  export * from "hls.js";
  export { default } from "hls.js";
}

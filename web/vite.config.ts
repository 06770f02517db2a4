import { defineConfig } from "vite";
import { icons } from "./icons.ts";

export default defineConfig({
  plugins: [icons],
  // The proxy leaves Host as it is, so that it matches Origin when the server compares them.
  server: { proxy: { "^/(api|v1)/": { target: "http://127.0.0.1:8420", ws: true } } },
});

// tour.mjs PORT USERNAME PASSWORD: steers the camera at that loopback port, and prints what it learnt as JSON.
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

import onvif from "onvif";

const [port, username, password] = process.argv.slice(2);
const camera = new onvif.Cam({ hostname: "127.0.0.1", port, username, password, autoconnect: false });
const call = (name, ...options) => promisify(camera[name]).apply(camera, options);

async function positionAfter(name, options) {
  await call(name, options);
  for (let poll = 0; poll < 500; poll++) {
    const { position, moveStatus } = await call("getStatus", {});
    if (moveStatus.panTilt === "IDLE") return [position.x, position.y, position.zoom];
    await setTimeout(20);
  }
  throw new Error(`the camera still moves after ${name}`);
}

await call("connect");
const seen = {
  model: (await call("getDeviceInformation")).model,
  codec: camera.activeSource.encoding,
  stream: (await call("getStreamUri", { protocol: "RTSP" })).uri,
  absolute: await positionAfter("absoluteMove", { x: 0.5, y: -0.25, zoom: 0.25 }),
};
await call("setPreset", { presetName: "gate" });
const preset = (await call("getPresets", {})).gate;
seen.relative = await positionAfter("relativeMove", { x: -0.25, y: 0.5, zoom: 0.25 });
seen.home = await positionAfter("gotoHomePosition", {});
seen.preset = await positionAfter("gotoPreset", { preset });
await call("removePreset", { presetToken: preset });
await call("continuousMove", { x: -0.001, y: 0, zoom: 0 });
seen.running = (await call("getStatus", {})).moveStatus.panTilt;
await positionAfter("stop", { panTilt: true, zoom: true });
console.log(JSON.stringify(seen));

import { useRef } from "preact/hooks";
import type { Camera } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import type { Layers } from "../../overlay/layers.ts";
import { useSize } from "../../ui/hooks.ts";
import { arrange, commonAspect } from "./layout.ts";
import { Tile } from "./tile.tsx";

interface Props {
  server: Server;
  cameras: Camera[];
  layers: Layers;
  /** This is the single-camera view. */
  opened: boolean;
}

export function Grid({ server, cameras, layers, opened }: Props) {
  const space = useRef<HTMLDivElement>(null);
  const aspect = commonAspect(cameras);
  const { columns, width } = arrange(cameras.length, aspect, useSize(space));
  return (
    <div class="grid-space" ref={space}>
      <div class="grid" style={{ "--columns": columns, "--tile-width": `${width}px`, "--aspect": aspect }}>
        {cameras.map((camera) => (
          <Tile key={camera.id} server={server} camera={camera} layers={layers} opened={opened} />
        ))}
      </div>
    </div>
  );
}

import { useRef } from "preact/hooks";
import type { Camera } from "../../api/types.ts";
import type { Server } from "../../api/use-server.ts";
import { commonAspect } from "../../cameras/aspect.ts";
import type { Layers } from "../../overlay/layers.ts";
import { useSize } from "../../ui/hooks.ts";
import { arrange } from "./layout.ts";
import { Tile } from "./tile.tsx";

interface Props {
  server: Server;
  cameras: Camera[];
  layers: Layers;
  /** This is the single-camera view. */
  opened: boolean;
  /** One camera takes the place of another. */
  onMove: (id: string, target: string) => void;
}

export function Grid({ server, cameras, layers, opened, onMove }: Props) {
  const space = useRef<HTMLDivElement>(null);
  const aspect = commonAspect(cameras);
  const { columns, width } = arrange(cameras.length, aspect, useSize(space));
  return (
    <div class="grid-space" ref={space}>
      <div class="grid" style={{ "--columns": columns, "--tile-width": `${width}px`, "--aspect": aspect }}>
        {cameras.map((camera, index) => (
          <Tile
            key={camera.id}
            server={server}
            camera={camera}
            layers={layers}
            opened={opened}
            amongOthers={cameras.length > 1}
            onDropped={(id) => onMove(id, camera.id)}
            onShift={(by) => onMove(camera.id, cameras[index + by]?.id ?? "")}
          />
        ))}
      </div>
    </div>
  );
}

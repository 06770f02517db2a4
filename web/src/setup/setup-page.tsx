import type { Camera } from "../api/types.ts";
import type { Server } from "../api/use-server.ts";
import { CameraActions } from "../cameras/camera-actions.tsx";
import { Notice } from "../ui/notice.tsx";

interface Props {
  server: Server;
  cameras: Camera[];
  id: string;
  /** As in the address. Null, or an unknown one, is the first. */
  section: string | null;
}

export function SetupPage({ cameras, id }: Props) {
  const camera = cameras.find((each) => each.id === id);
  return (
    <main>
      {camera ? <CameraActions camera={camera} /> : <Notice icon="camera" title={`No camera is called “${id}”`} />}
    </main>
  );
}

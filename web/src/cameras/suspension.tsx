import { api } from "../api/client.ts";
import { ptzOf } from "../api/ptz.ts";
import { useAction } from "../ui/hooks.ts";
import { ErrorText } from "../ui/notice.tsx";

/** The two ways to end the suspension of a camera's zones and lines. */
export function ResumeButtons({ camera }: { camera: string }) {
  const { busy, error, run } = useAction();
  return (
    <div class="actions resume">
      <button type="button" class="button" aria-disabled={busy} onClick={() => run(ptzOf(camera).home)}>
        Send it home
      </button>
      <button
        type="button"
        class="button"
        aria-disabled={busy}
        onClick={() => run(() => api.changeCamera(camera, { away_from_home: null }))}
      >
        Resume here
      </button>
      <ErrorText error={error} />
    </div>
  );
}

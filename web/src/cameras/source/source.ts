import { ApiError } from "../../api/client.ts";
import type { Login } from "../../api/setup.ts";
import type { Camera } from "../../api/types.ts";

const shownKeys = ["url", "analysis_url", "onvif_url", "onvif_profile", "username"] as const;

/** The camera form's fields, named as in the API. */
export type Source = Record<"id" | "password" | (typeof shownKeys)[number], string>;

export function sourceOf(camera?: Camera): Source {
  const { id = "", url = "", analysis_url = "", onvif_url = "", onvif_profile = "", username = "" } = camera ?? {};
  return { id, url, analysis_url, onvif_url, onvif_profile, username, password: "" };
}

const invalid = (param: keyof Source, message: string) => new ApiError(message, 400, param);

export function cameraName(typed: Source): string {
  const id = typed.id.trim();
  if (id === "") throw invalid("id", "Give the camera a name.");
  // A browser would resolve these as a path.
  if (id === "." || id === "..") throw invalid("id", "A name needs more than dots.");
  return id;
}

/** The merge patch from one source to another. Unchanged fields stay out, because the server hides their passwords. */
export function sourcePatch(before: Source, typed: Source): Record<string, string | null> {
  const patch: Record<string, string | null> = {};
  if (typed.url.trim() === "") throw invalid("url", "Give the address of the camera's stream.");
  for (const key of shownKeys) {
    const value = typed[key].trim();
    if (value === before[key]) continue;
    if (before[key].includes("***") && value.includes("***")) {
      throw invalid(key, "The saved password is hidden as ***. Type it again in its place.");
    }
    if ((key === "url" || key === "analysis_url") && value !== "" && !/^(rtsps?|https?):\/\/[^/]/i.test(value)) {
      throw invalid(key, "Give the whole address, such as rtsp://192.168.1.20/stream1.");
    }
    patch[key] = value === "" ? null : value;
  }
  if (patch.onvif_url === null) patch.onvif_profile = null;
  if (typed.password !== "") patch.password = typed.password;
  else if (patch.username === null) patch.password = null;
  return patch;
}

/** The login that saving would leave the camera with. */
export function sourceLogin(before: Source, typed: Source): Login {
  const username = typed.username.trim();
  const cleared = username === "" && before.username !== "";
  return {
    ...(username !== "" && { username }),
    ...(typed.password !== "" && { password: typed.password }),
    ...(before.id !== "" && !cleared && { camera: before.id }),
  };
}

/** The server's way out of this refusal is for programs. */
export const passwordNeeded = invalid(
  "password",
  "The saved password is not sent to a new address. Type the camera's password again.",
);

/** An error as the form tells it. Its `param` is the field to show it beside. */
export function formError(error: ApiError, typed: Source): ApiError {
  if (error.status === 412) return invalid("id", "A camera already has this name. Choose another.");
  return error.param === "password" && typed.password === "" ? passwordNeeded : error;
}

import { ApiError } from "../api/client.ts";
import type { CameraSettings, Login } from "../api/setup.ts";

const shownKeys = ["url", "analysis_url", "onvif_url", "onvif_profile", "username"] as const;

/** The camera form's fields, named as in the API. */
export type Source = Record<"id" | "password" | (typeof shownKeys)[number], string>;

export function sourceOf(camera?: CameraSettings): Source {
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

/** Where to show an error: beside a field, or with null, under the form. */
export function placeError({ status, param, message }: ApiError): { field: string | null; message: string } {
  if (status === 412) return { field: "id", message: "A camera already has this name. Choose another." };
  return { field: param !== null && Object.hasOwn(sourceOf(), param) ? param : null, message };
}

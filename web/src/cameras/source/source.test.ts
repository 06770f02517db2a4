import assert from "node:assert/strict";
import { test } from "node:test";
import { ApiError } from "../../api/client.ts";
import { cameraName, formError, passwordNeeded, sourceLogin, sourceOf, sourcePatch } from "./source.ts";

const saved = { ...sourceOf(), id: "gate", url: "rtsp://admin:***@camera/main", username: "admin" };

test("a new camera sends what was typed, trimmed except for the password", () => {
  const typed = { ...sourceOf(), id: " gate ", url: " rtsp://camera/main\n", password: " p@ss " };
  assert.equal(cameraName(typed), "gate");
  assert.deepEqual(sourcePatch(sourceOf(), typed), { url: "rtsp://camera/main", password: " p@ss " });
});

test("a hidden password is never sent back", () => {
  assert.deepEqual(sourcePatch(saved, { ...saved, analysis_url: "rtsp://camera/sub" }), {
    analysis_url: "rtsp://camera/sub",
  });
  assert.throws(() => sourcePatch(saved, { ...saved, url: "rtsp://admin:***@camera/other" }), { param: "url" });
});

test("clearing the user clears the password", () => {
  assert.deepEqual(sourcePatch(saved, { ...saved, username: "" }), { username: null, password: null });
});

test("a test of the connection uses the login that saving would leave", () => {
  assert.deepEqual(sourceLogin(saved, saved), { username: "admin", camera: "gate" });
  assert.deepEqual(sourceLogin(saved, { ...saved, username: " " }), {});
  assert.deepEqual(sourceLogin(sourceOf(), { ...saved, password: " p " }), { username: "admin", password: " p " });
});

test("a name that cannot be part of an address is refused", () => {
  for (const id of [" ", ".", ".."]) assert.throws(() => cameraName({ ...saved, id }), { param: "id" });
});

test("an address with no scheme is refused in the form's own words", () => {
  assert.throws(() => sourcePatch(saved, { ...saved, url: "192.168.1.20/main" }), { param: "url", message: /rtsp:/ });
  assert.deepEqual(sourcePatch(saved, { ...saved, onvif_url: "camera:8000" }), { onvif_url: "camera:8000" });
});

test("a taken name, and a saved password that cannot move, are told beside their fields", () => {
  const refused = new ApiError("password: is not sent to a new host", 400, "password");
  assert.equal(formError(new ApiError("taken", 412), saved).param, "id");
  assert.equal(formError(refused, saved), passwordNeeded);
  assert.equal(formError(refused, { ...saved, password: "typed" }), refused);
});

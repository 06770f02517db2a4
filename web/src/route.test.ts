import assert from "node:assert/strict";
import { test } from "node:test";
import { href, parseRoute } from "./route.ts";

test("any camera name survives the address bar", () => {
  for (const id of ["gate", "front door", "a/b?c#d", "100%", "門"]) {
    assert.deepEqual(parseRoute(href({ page: "camera", id })), { page: "camera", id });
  }
});

test("typed addresses lead somewhere sensible", () => {
  assert.deepEqual(parseRoute("#/cameras/100%/"), { page: "camera", id: "100%" });
  for (const hash of ["", "#/", "#/cameras/", "#/other"]) assert.deepEqual(parseRoute(hash), { page: "cameras" });
});

test("the speech page has an address that no camera shares", () => {
  assert.deepEqual(parseRoute(href({ page: "speech" })), { page: "speech" });
  assert.deepEqual(parseRoute("#/speech/"), { page: "speech" });
  assert.deepEqual(parseRoute("#/cameras/speech"), { page: "camera", id: "speech" });
});

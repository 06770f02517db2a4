import assert from "node:assert/strict";
import { test } from "node:test";
import { href, parseRoute } from "./route.ts";

test("any camera name survives the address bar", () => {
  for (const id of ["gate", "front door", "a/b?c#d", "100%", "門"]) {
    assert.deepEqual(parseRoute(href({ page: "camera", id })), { page: "camera", id });
    assert.deepEqual(parseRoute(href({ page: "alerts", camera: id })), { page: "alerts", camera: id });
  }
});

test("typed addresses lead somewhere sensible", () => {
  assert.deepEqual(parseRoute("#/cameras/100%/"), { page: "camera", id: "100%" });
  for (const hash of ["", "#/", "#/cameras/", "#/other"]) assert.deepEqual(parseRoute(hash), { page: "cameras" });
});

test("a moment of any camera has an address", () => {
  for (const camera of ["gate", "a/b?at=1#d", "100%", "門"]) {
    for (const at of [null, Date.UTC(2026, 0, 2, 3, 4, 5, 678)]) {
      assert.deepEqual(parseRoute(href({ page: "history", camera, at })), { page: "history", camera, at });
    }
  }
  assert.deepEqual(parseRoute("#/history"), { page: "history", camera: null, at: null });
  assert.deepEqual(parseRoute("#/counts"), { page: "counts" });
});

test("a typed moment may have an offset, and one that makes no sense is left out", () => {
  const gate = { page: "history", camera: "gate" };
  assert.deepEqual(parseRoute("#/history/gate?at=2026-01-02T03:00+02:00"), { ...gate, at: Date.UTC(2026, 0, 2, 1) });
  for (const at of ["soon", "5", "+275760-09-13T00:00:00Z"]) {
    assert.deepEqual(parseRoute(`#/history/gate?at=${at}`), { ...gate, at: null });
  }
});

test("the speech page has an address that no camera shares", () => {
  assert.deepEqual(parseRoute(href({ page: "speech" })), { page: "speech" });
  assert.deepEqual(parseRoute("#/speech/"), { page: "speech" });
  assert.deepEqual(parseRoute("#/cameras/speech"), { page: "camera", id: "speech" });
});

test("a camera's settings have an address, even if it is called setup", () => {
  for (const id of ["setup", "a/setup", "門"]) {
    for (const section of [null, "tuning"]) {
      assert.deepEqual(parseRoute(href({ page: "setup", id, section })), { page: "setup", id, section });
    }
    assert.deepEqual(parseRoute(href({ page: "camera", id })), { page: "camera", id });
  }
});

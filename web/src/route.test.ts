import assert from "node:assert/strict";
import { test } from "node:test";
import { href, meantName, parseRoute } from "./route.ts";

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

test("a typed moment may have an offset, and one that makes no sense is told of", () => {
  const gate = { page: "history", camera: "gate" };
  assert.deepEqual(parseRoute("#/history/gate?at=2026-01-02T03:00+02:00"), { ...gate, at: Date.UTC(2026, 0, 2, 1) });
  for (const at of ["soon", "5", "275760-09-13T00:00:00Z", "2026-02-30T03:00Z", "2026-01-02T03:0", "2026-01-02T25:00Z"]) {
    assert.deepEqual(parseRoute(`#/history/gate?at=${at}`), { ...gate, at: null, unreadable: at });
  }
});

test("a stray character at the end of a link changes nothing", () => {
  const links = [
    "#/history/gate?at=2026-01-02T03:04:05.678Z",
    "#/history/gate?at=2026-01-02T03:04:05+02:00",
    "#/history/gate?at=2026-01-02T03:04",
    "#/history/gate?at=2026-01-02",
    "#/history",
    "#/counts?label=car&days=7",
    "#/counts?day=2026-01-02",
    "#/cameras/gate/setup",
    "#/cameras/gate/setup/tuning",
    "#/diagnostics",
  ];
  for (const link of links) {
    assert.ok(!("unreadable" in parseRoute(link)), link);
    for (const stray of [".", ",", ")", ").", "%3E", "%20", "%22", "'", "!", "?", ";", "/", "%0A"]) {
      assert.deepEqual(parseRoute(link + stray), parseRoute(link), link + stray);
    }
  }
  assert.deepEqual(parseRoute(`${links[0] ?? ""}x`), parseRoute(links[0] ?? ""));
  const known = ["gate", "gate (old)", "gate."];
  const meant = ["gate),", "gate (old)).", "gate.", "gates", ""].map((name) => meantName(name, known));
  assert.deepEqual(meant, ["gate", "gate (old)", "gate.", "gates", ""]);
});

test("the choices in Counts have an address", () => {
  const route = { page: "counts", camera: "a&b=c +%", label: "teddy bear", days: 30, day: "2026-01-02" } as const;
  assert.deepEqual(parseRoute(href(route)), route);
  assert.equal(href({ page: "counts", camera: "", days: 1 }), "#/counts");
  assert.deepEqual(parseRoute("#/counts?days=9000&day=soon"), { page: "counts" });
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

test("the cameras that play in step are in the address", () => {
  const route = { page: "history" as const, camera: "gate", at: Date.UTC(2026, 0, 2), companions: ["a&b +", "門"] };
  assert.deepEqual(parseRoute(href(route)), route);
  assert.equal(href({ ...route, at: null, companions: [] }), "#/history/gate");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";
import { ApiError } from "../../api/client.ts";
import type { Camera } from "../../api/types.ts";
import { Editor } from "./editor.ts";
import { applied, inverse, type Patch, patchAt, valueAt } from "./merge-patch.ts";

function editing(camera: object = {}) {
  const server = { camera: camera as Camera, patches: [] as Patch[], failures: [] as Error[] };
  async function save(patch: Patch) {
    await Promise.resolve();
    const failure = server.failures.shift();
    if (failure) throw failure;
    server.patches.push(patch);
    return (server.camera = applied(server.camera, patch) as Camera);
  }
  const editor = new Editor(server.camera, { load: () => Promise.resolve(server.camera), save }, () => undefined);
  return { server, editor };
}

const threshold = (value: number) => ({ motion: { threshold: value } });

test("the inverse of a patch restores the document", () => {
  const before = { zones: { a: { polygon: [1], dwell: "2s" }, b: { polygon: [2] } }, labels: ["cat"] };
  const patches = [
    { zones: { a: null, c: before.zones.a } },
    { zones: { a: { dwell: null }, b: { dwell: "1s", polygon: [3] } } },
    { labels: null, record: "events" },
    { zones: null },
  ];
  for (const patch of patches) assert.deepEqual(applied(applied(before, patch), inverse(before, patch)), before);
});

test("names that objects inherit are only names", () => {
  for (const name of ["constructor", "__proto__"]) {
    const patch = patchAt(["zones", name], { dwell: 1 });
    assert.equal(valueAt({ zones: {} }, ["zones", name]), undefined);
    assert.equal(JSON.stringify(applied({}, patch)), `{"zones":{"${name}":{"dwell":1}}}`);
    assert.equal(JSON.stringify(inverse({}, patch)), `{"zones":{"${name}":null}}`);
  }
});

test("an edit shows at once, and edits are saved in order", async () => {
  const { server, editor } = editing();
  void editor.change(threshold(20));
  const last = editor.change(threshold(30));
  assert.deepEqual([editor.camera, editor.unsaved], [threshold(30), true]);
  assert.equal(await last, null);
  assert.deepEqual([server.patches, editor.unsaved], [[threshold(20), threshold(30)], false]);
});

test("undo spares what someone else has added since", async () => {
  const { server, editor } = editing();
  await editor.change({ zones: { mine: { polygon: [] } } });
  server.camera = applied(server.camera, { zones: { theirs: { polygon: [] } } }) as Camera;
  editor.undo();
  await settled();
  assert.deepEqual(Object.keys(editor.camera.zones ?? {}), ["theirs"]);
  editor.redo();
  await settled();
  assert.deepEqual(Object.keys(server.camera.zones ?? {}), ["theirs", "mine"]);
});

test("a burst of nudges is two requests and one step", async () => {
  const { server, editor } = editing(threshold(15));
  for (let value = 16; value <= 40; value++) void editor.change(threshold(value), "threshold", 30 * value);
  await settled();
  assert.deepEqual(server.patches, [threshold(16), threshold(40)]);
  editor.undo();
  assert.deepEqual([editor.camera, editor.canUndo], [threshold(15), false]);
});

test("edits outlast an outage", async () => {
  const { server, editor } = editing();
  server.failures = [new TypeError("no network"), new ApiError("busy", 503)];
  void editor.change(threshold(20));
  assert.equal((await editor.failureAhead())?.status, 0);
  void editor.change({ labels: ["cat"] });
  await settled();
  assert.deepEqual([editor.outage?.status, server.patches], [503, []]);
  await editor.sync();
  assert.deepEqual([editor.outage, server.camera], [null, { ...threshold(20), labels: ["cat"] }]);
});

test("a refused edit is reported and taken back, and the next one is still saved", async () => {
  const { server, editor } = editing();
  server.failures = [new ApiError("too high", 400)];
  const [refusal] = await Promise.all([editor.change(threshold(999)), editor.change({ labels: ["cat"] })]);
  assert.equal(refusal?.message, "Too high.");
  assert.deepEqual([editor.refusal, editor.camera], [refusal, { labels: ["cat"] }]);
  editor.undo();
  assert.equal(editor.canUndo, false);
});

test("discarded edits are never sent", async () => {
  const { server, editor } = editing();
  server.failures = [new TypeError("no network")];
  void editor.change(threshold(20));
  await settled();
  editor.discard();
  await editor.sync();
  assert.deepEqual([editor.camera, server.patches], [{}, []]);
});

const porch = { polygon: [[0, 0]], dwell: "5s" };
const [mine, theirs] = [[[0.1, 0.1]], [[0.9, 0.9]]];

test("no edit brings back a zone that another tab has removed", async () => {
  const patches = [{ porch: { polygon: [[1, 1]] } }, { porch: { dwell: "1s" } }, { porch: null, 1: porch }];
  for (const zones of patches) {
    const { server, editor } = editing({ zones: { porch } });
    server.camera = { zones: {} } as Camera;
    assert.match((await editor.change({ zones }))?.message ?? "", /^The zone “porch” has been removed/);
    await settled();
    assert.deepEqual([server.patches, editor.camera], [[], { zones: {} }]);
  }
});

test("text that is committed after its zone has gone is refused at once", async () => {
  const { server, editor } = editing();
  const refusal = editor.change({ zones: { porch: { dwell: "1s" } } });
  assert.deepEqual(editor.camera, {});
  assert.deepEqual([await refusal, server.patches], [editor.refusal, []]);
  assert.equal(editor.refusal?.status, 404);
});

test("a new zone does not replace one that another tab has given its name", async () => {
  const { server, editor } = editing();
  server.camera = { zones: { porch } } as unknown as Camera;
  assert.equal((await editor.change({ zones: { porch: { polygon: mine } } }))?.status, 409);
  assert.deepEqual(server.patches, []);
});

test("neither an edit nor an undo drops a privacy mask that another tab has drawn", async () => {
  const { server, editor } = editing();
  server.camera = applied({}, { privacy_masks: [theirs] }) as Camera;
  assert.equal((await editor.change({ privacy_masks: [mine] }))?.status, 409);
  await settled();
  assert.equal(await editor.change({ privacy_masks: [theirs, mine] }), null);
  await settled();
  server.camera = applied({}, { privacy_masks: [theirs, mine, theirs] }) as Camera;
  editor.undo();
  await settled();
  assert.deepEqual([editor.refusal?.status, server.camera.privacy_masks?.length], [409, 3]);
});

test("nudges of a mask, their undo and a save that is sent twice are no conflict", async () => {
  const { server, editor } = editing({ privacy_masks: [mine] });
  for (const x of [0.2, 0.3, 0.4]) void editor.change({ privacy_masks: [[[x, 0.1]]] }, "mask", 0);
  await settled();
  editor.undo();
  await settled();
  assert.deepEqual([editor.refusal, server.camera], [null, { privacy_masks: [mine] }]);

  server.failures = [new TypeError("the answer was lost")];
  const patch = { privacy_masks: [], zones: { porch } };
  const outcome = editor.change(patch);
  await settled();
  server.camera = applied(server.camera, patch) as Camera;
  await editor.sync();
  assert.equal(await outcome, null);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";
import type { Ptz, Velocity } from "../../../api/ptz.ts";
import { combined, Steerer } from "./steerer.ts";

/** Its requests end when the test answers them. */
function steering() {
  const sent: (Velocity | "stop")[] = [];
  const errors: unknown[] = [];
  let reply = Promise.withResolvers<Awaited<ReturnType<Ptz["stop"]>>>();
  function ask(what: Velocity | "stop") {
    sent.push(what);
    reply = Promise.withResolvers();
    return reply.promise;
  }
  async function answer(error?: Error) {
    if (error) reply.reject(error);
    else reply.resolve({ data: { outcome: "sent" }, response: new Response() });
    await settled();
  }
  const steerer = new Steerer({ move: ask, stop: () => ask("stop") }, (error) => error && errors.push(error));
  return { steerer, sent, errors, answer };
}

test("a stop waits for the move that it ends", async () => {
  const { steerer, sent, answer } = steering();
  steerer.hold({ pan: 1 });
  steerer.hold(null);
  await settled();
  assert.deepEqual(sent, [{ pan: 1 }]);
  await answer();
  // sleep() ends on a timer even when it is aborted.
  await new Promise((done) => setTimeout(done));
  assert.deepEqual(sent, [{ pan: 1 }, "stop"]);
});

test("a held control repeats its move before the server's limit, and a press during the stop is not lost", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const { steerer, sent, answer } = steering();
  steerer.hold({ pan: 1 });
  await answer();
  t.mock.timers.tick(1000);
  await settled();
  await answer();
  steerer.hold(null);
  await settled();
  steerer.hold({ zoom: 1 });
  await answer();
  assert.deepEqual(sent, [{ pan: 1 }, { pan: 1 }, "stop", { zoom: 1 }]);
});

test("a failed move is reported, and followed by a stop and nothing more", async () => {
  const { steerer, sent, errors, answer } = steering();
  steerer.hold({ tilt: 1 });
  await answer(new Error("refused"));
  await answer();
  assert.deepEqual([sent, errors], [[{ tilt: 1 }, "stop"], [new Error("refused")]]);
});

test("held keys add up to a diagonal, or cancel out", () => {
  assert.deepEqual(combined([{ pan: 1 }, { pan: 1, tilt: -1 }], 0.5), { pan: 0.5, tilt: -0.5 });
  assert.equal(combined([{ pan: 1 }, { pan: -1 }], 1), null);
});

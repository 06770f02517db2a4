import assert from "node:assert/strict";
import { test } from "node:test";
import { sentence } from "../../api/refusal.ts";
import { httpProblem, microphoneProblem } from "./problems.ts";

const body = (code: string, message: string) => JSON.stringify({ error: { code, message } });

test("a refusal gives the server's cause", () => {
  assert.equal(httpProblem(400, body("invalid", "the file has no sound"), null).text, "The file has no sound.");
  assert.equal(sentence("a.wav: it is cut off"), "a.wav: it is cut off.");
});

test("overload says when to try again, once", () => {
  assert.deepEqual(httpProblem(429, body("overloaded", "the queue is full"), "30"), {
    title: "The server is busy",
    text: "The queue is full. Try again in 30 seconds.",
  });
  assert.equal(httpProblem(429, body("overloaded", "no room; try again soon"), "1").text, "No room; try again soon.");
});

test("a proxy's own error page is explained, not shown", () => {
  assert.match(httpProblem(413, "<html>Too large</html>", null).text, /^A proxy .* size/);
  assert.match(httpProblem(503, "", "Wed, 21 Oct 2026 07:28:00 GMT").text, /in a moment\.$/);
  for (const odd of ["null", '{"error":"no"}']) assert.match(httpProblem(500, odd, null).text, /status 500/);
});

test("each way in which a microphone fails has its own advice", () => {
  const title = (name: string) => microphoneProblem(new DOMException("", name)).title;
  assert.match(title("NotAllowedError"), /blocked/);
  assert.match(title("NotFoundError"), /No microphone/);
  assert.match(title("NotReadableError"), /cannot be opened/);
  assert.match(microphoneProblem(new TypeError("odd")).text, /TypeError: odd/);
});

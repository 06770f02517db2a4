import assert from "node:assert/strict";
import { test } from "node:test";
import { EventStreamParser } from "./event-stream.ts";

const stream =
  ': keep-alive\n\ndata: {"a":"門"}\n\n:\r\n\r\nevent: x\r\ndata:one\r\ndata:  two\r\n\r\ndata: unfinished\n';

test("events come out the same wherever the stream is cut", () => {
  for (let size = 1; size <= stream.length; size++) {
    const parser = new EventStreamParser();
    const events: string[] = [];
    for (let at = 0; at < stream.length; at += size) events.push(...parser.push(stream.slice(at, at + size)));
    assert.deepEqual(events, ['{"a":"門"}', "one\n two"], `in pieces of ${size}`);
  }
});

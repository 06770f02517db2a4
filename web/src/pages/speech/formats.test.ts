import assert from "node:assert/strict";
import { test } from "node:test";
import { downloadName, plainText, srtText, vttText } from "./formats.ts";

const segments = [
  { start: 0, end: 59.9996, text: " Fish & <b>chips</b> --> now" },
  { start: 60, end: 61, text: " " },
  { start: 3723.45, end: 3725, text: " Two\n\nlines" },
];

test("words cannot break out of an SRT cue", () => {
  assert.equal(
    srtText(segments),
    "1\n00:00:00,000 --> 00:01:00,000\nFish & <b>chips</b> -> now\n\n2\n01:02:03,450 --> 01:02:05,000\nTwo lines\n\n",
  );
});

test("words stay text in VTT", () => {
  assert.equal(
    vttText(segments),
    "WEBVTT\n\n00:00:00.000 --> 00:01:00.000\nFish &amp; &lt;b&gt;chips&lt;/b&gt; --&gt; now\n\n" +
      "01:02:03.450 --> 01:02:05.000\nTwo lines\n\n",
  );
});

test("text keeps each language's spacing, and a long pause starts a paragraph", () => {
  const said = (start: number, text: string) => ({ start, end: start + 1, text });
  assert.equal(plainText([said(5, " One,"), said(6.5, " two."), said(10, " Three.")]), "One, two.\n\nThree.");
  assert.equal(plainText([said(0, "你好"), said(1, "世界")]), "你好世界");
});

test("a download is named after its source", () => {
  const names = ["talk.v2.mp4", "memo", ".wav", undefined].map((source) => downloadName(source, "srt"));
  assert.deepEqual(names, ["talk.v2.srt", "memo.srt", ".wav.srt", "transcript.srt"]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { downloadName, plainText, srtText, vttText } from "./formats.ts";
import { spread } from "./words.ts";

const cues = [
  { start: 0, end: 59.9996, lines: ["Fish & <b>chips</b>", "--> now"] },
  { start: 3723.45, end: 3725, lines: ["Two"], speaker: "A> & <i" },
];
const said = (start: number, text: string, speaker?: string) => {
  const span = { start, end: start + 1 };
  return { ...span, words: spread(text, span), speaker };
};

test("words cannot break out of an SRT cue", () => {
  assert.equal(
    srtText(cues),
    "1\n00:00:00,000 --> 00:01:00,000\nFish & <b>chips</b>\n--› now\n\n2\n01:02:03,450 --> 01:02:05,000\nTwo\n\n",
  );
});

test("words and names stay text in VTT", () => {
  assert.equal(
    vttText(cues),
    "WEBVTT\n\n00:00:00.000 --> 00:01:00.000\nFish &amp; &lt;b&gt;chips&lt;/b&gt;\n--&gt; now\n\n" +
      "01:02:03.450 --> 01:02:05.000\n<v A&gt; &amp; &lt;i>Two\n\n",
  );
});

test("text keeps each language's spacing, and a long pause starts a paragraph", () => {
  assert.equal(plainText([said(5, " One,"), said(6.5, " two."), said(10, " Three.")]), "One, two.\n\nThree.");
  assert.equal(plainText([said(0, "你好"), said(1, "世界")]), "你好世界");
});

test("each turn starts with its speaker's name, and a row without words is no turn", () => {
  const turns = [said(0, " One.", "Ada"), said(1, "", "Bo"), said(2, " Two.", "Ada"), said(3, " Three.", "Bo")];
  assert.equal(plainText(turns), "Ada: One. Two.\n\nBo: Three.");
});

test("a download is named after its source", () => {
  const names = ["talk.v2.mp4", "memo", ".wav", undefined].map((source) => downloadName(source, "srt"));
  assert.deepEqual(names, ["talk.v2.srt", "memo.srt", ".wav.srt", "transcript.srt"]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { optionFields, supportedOptions } from "./options.ts";

const english = { code: "en", name: "english" };
const german = { code: "de", name: "german" };
const none = { language: "", translate: false, prompt: "", speakers: "", keywords: "" };

test("empty options are not sent", () => {
  assert.deepEqual(optionFields({ ...none, prompt: "  ", keywords: " ,\n" }), []);
  assert.deepEqual(optionFields({ ...none, language: "de", prompt: " Zoë " }), [
    ["language", "de"],
    ["prompt", "Zoë"],
  ]);
});

test("names and terms are parted by commas or lines", () => {
  assert.deepEqual(optionFields({ ...none, speakers: "auto", keywords: "Zoë Ball, gRPC\r\n東京、" }), [
    ["speakers", "auto"],
    ["keywords[]", "Zoë Ball"],
    ["keywords[]", "gRPC"],
    ["keywords[]", "東京"],
  ]);
});

test("an English-only model is asked for neither another language nor a translation", () => {
  const options = { ...none, language: "de", translate: true, prompt: "x" };
  assert.deepEqual(supportedOptions(options, [english, german]), options);
  assert.deepEqual(supportedOptions(options, [english]), { ...none, prompt: "x" });
});

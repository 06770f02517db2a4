import assert from "node:assert/strict";
import { test } from "node:test";
import { optionFields, supportedOptions } from "./options.ts";

const english = { code: "en", name: "english" };
const german = { code: "de", name: "german" };

test("empty options are not sent", () => {
  assert.deepEqual(optionFields({ language: "", translate: true, prompt: "  " }), []);
  assert.deepEqual(optionFields({ language: "de", translate: false, prompt: " Zoë " }), [
    ["language", "de"],
    ["prompt", "Zoë"],
  ]);
});

test("an English-only model is asked for neither another language nor a translation", () => {
  const options = { language: "de", translate: true, prompt: "x" };
  assert.deepEqual(supportedOptions(options, [english, german]), options);
  assert.deepEqual(supportedOptions(options, [english]), { language: "", translate: false, prompt: "x" });
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { searchAdvice } from "./search-advice.ts";

test("a search with no hits is given its reason", () => {
  assert.match(searchAdvice("cou"), /^“cou” matches only as a whole word.*four letters/);
  assert.match(searchAdvice("your cou"), /^Every word.*“cou” matches/);
  assert.match(searchAdvice("?!"), /^Punctuation/);
  assert.match(searchAdvice("“your coun”"), /^Words in quotes/);
  for (const text of ["country", "开门"]) assert.match(searchAdvice(text), /^Try another word/);
});

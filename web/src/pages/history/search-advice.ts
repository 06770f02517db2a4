import { quotedList } from "../../ui/wording.ts";

/** The server finds a word's longer forms only from this many letters. */
const prefixLetters = 4;
/** In these, each character is a word. */
const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** Why a search may have found nothing, and what to try. */
export function searchAdvice(text: string): string {
  const words = text.normalize("NFC").match(/[\p{L}\p{M}\p{N}]+/gu);
  if (!words) return "Punctuation is not searched. Type a word.";
  if (/["“”„«»]/.test(text)) return "Words in quotes must be said whole, and in that order. Try without the quotes.";
  const short = new Set(words.filter((word) => Array.from(word).length < prefixLetters && !unspaced.test(word)));
  const several = words.length > 1 ? "Every word must occur in one utterance. Try fewer words. " : "";
  if (short.size === 0) return several || "Try another word, or only the first four letters of this one.";
  const subject = `${quotedList(short)} ${short.size === 1 ? "matches" : "match"}`;
  return `${several}${subject} only as a whole word. To find the start of a longer word, type at least four letters.`;
}

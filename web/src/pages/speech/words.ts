// Words and their times, and how a corrected text inherits those.

/** In seconds. */
export interface Span {
  start: number;
  end: number;
}

export interface Word extends Span {
  /** With the space before it, if it has one. */
  text: string;
}

const unspacedLetter = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const hasUnspaced = new RegExp(unspacedLetter, "u");
const startsUnspaced = new RegExp(String.raw`^\p{P}*${unspacedLetter}`, "u");

export const textOf = (words: Word[]) => words.map(({ text }) => text).join("");

/** Trimmed, and ready to follow other words: with a space before it, where its script has spaces. */
export const spaced = (text: string) => (startsUnspaced.test(text.trim()) ? "" : " ") + text.trim();

/** The words of a script without spaces, each with the marks that follow it. */
function splitUnspaced(run: string): string[] {
  const words: string[] = [];
  let lead = "";
  for (const { segment, isWordLike } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(run)) {
    if (isWordLike) words.push((words.length === 0 ? lead : "") + segment);
    else if (words.length === 0) lead += segment;
    else words.push((words.pop() ?? "") + segment);
  }
  return words.length > 0 ? words : [run];
}

/** The pieces add up to the text. None is longer than the server takes. */
function split(text: string): string[] {
  return (text.match(/\s*\S{1,200}/gu) ?? []).flatMap((run) => (hasUnspaced.test(run) ? splitUnspaced(run) : run));
}

/** Shares the span among the texts by their lengths. */
function share(texts: string[], { start, end }: Span): Word[] {
  const total = texts.join("").length;
  const time = (letters: number) => Math.round(1000 * (start + (Math.max(0, end - start) * letters) / total)) / 1000;
  let done = 0;
  return texts.map((text) => ({ text, start: time(done), end: time((done += text.length)) }));
}

/** For a text whose words have no times of their own. */
export const spread = (text: string, span: Span) => share(split(text), span);

/** The same text and times, cut where `split` would cut it. The model has "well" and "-known" as two words. */
function recut(words: Word[]): Word[] {
  const letters = words.flatMap((word) => share(word.text.split(""), word));
  let done = 0;
  return split(textOf(words)).map((text) => {
    const own = letters.slice(done, (done += text.length));
    return { text, start: own[0]?.start ?? 0, end: own.at(-1)?.end ?? 0 };
  });
}

/** The pairs of indices of a longest common subsequence. */
function matches(old: string[], typed: string[]): [number, number][] {
  const width = typed.length + 1;
  const table = new Uint16Array((old.length + 1) * width);
  const common = (i: number, j: number) => table[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = typed.length - 1; j >= 0; j--) {
      table[i * width + j] = old[i] === typed[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const pairs: [number, number][] = [];
  for (let i = 0, j = 0; i < old.length && j < typed.length; ) {
    if (old[i] === typed[j]) pairs.push([i++, j++]);
    else if (common(i + 1, j) >= common(i, j + 1)) i++;
    else j++;
  }
  return pairs;
}

const folded = (text: string) => text.toLowerCase().replace(/[\s\p{P}]/gu, "");

/**
 * The words of a corrected text. Those that are unchanged, but for capitals and marks, keep their times. The others
 * share the time of those that they replace, or else the pause where they are put.
 */
export function corrected({ words, start, end }: Span & { words: Word[] }, text: string): Word[] {
  const old = recut(words);
  const typed = split(spaced(text.toWellFormed().replace(/\s+/g, " ")));
  const kept = matches(
    old.map((word) => folded(word.text)),
    typed.map(folded),
  );
  const result: Word[] = [];
  let from = 0;
  for (const [i, j] of [...kept, [old.length, typed.length] as const]) {
    const replaced = old.slice(from, i);
    const next = old[i];
    const span = {
      start: replaced[0]?.start ?? old[from - 1]?.end ?? Math.min(start, next?.start ?? start),
      end: replaced.at(-1)?.end ?? next?.start ?? end,
    };
    result.push(...share(typed.slice(result.length, j), span));
    if (next) result.push({ ...next, text: typed[j] ?? "" });
    from = i + 1;
  }
  return result;
}

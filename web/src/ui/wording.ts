const list = new Intl.ListFormat("en");

export const withArticle = (word: string) => `${/^[aeiou]/i.test(word) ? "an" : "a"} ${word}`;

export const quotedList = (names: Iterable<string>) => list.format(Array.from(names, (name) => `“${name}”`));

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const padded = (value: number, digits = 2) => String(Math.floor(value)).padStart(digits, "0");

/** Such as "0:07" or "1:02:03". */
export function clock(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  const rest = padded(seconds % 60);
  return minutes < 60 ? `${minutes}:${rest}` : `${Math.floor(minutes / 60)}:${padded(minutes % 60)}:${rest}`;
}

export function byteSize(bytes: number): string {
  const [unit, size] =
    bytes >= 1e12 ? ["TB", 1e12] : bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

export function timeSpan(seconds: number): string {
  const [unit, size] = seconds >= 3600 ? ["hour", 3600] : seconds >= 60 ? ["minute", 60] : ["second", 1];
  const count = Number((seconds / size).toFixed(1));
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}

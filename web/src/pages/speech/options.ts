import type { Language } from "../../api/types.ts";

export interface Options {
  /** A code. Empty leaves it to the server. */
  language: string;
  translate: boolean;
  prompt: string;
  /** "auto" or their number. Empty for no labels. */
  speakers: string;
  /** Names and terms, as they were typed. */
  keywords: string;
}

export function terms({ keywords }: Options): string[] {
  return keywords
    .split(/[\n\t,，、]/)
    .map((term) => term.trim())
    .filter((term) => term !== "");
}

/** An upload's fields for these options, less the empty ones. */
export function optionFields(options: Options): [name: string, value: string][] {
  const { language, prompt, speakers } = options;
  const fields = Object.entries({ language, prompt: prompt.trim(), speakers }).filter(([, value]) => value !== "");
  return [...fields, ...terms(options).map((term): [string, string] => ["keywords[]", term])];
}

/** Leaves out what this model cannot do. A language may be remembered from another one. */
export function supportedOptions(options: Options, languages: Language[]): Options {
  return {
    ...options,
    language: languages.some(({ code }) => code === options.language) ? options.language : "",
    translate: options.translate && languages.length !== 1,
  };
}

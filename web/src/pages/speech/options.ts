import type { Language } from "../../api/types.ts";

export interface Options {
  /** A code. Empty leaves it to the server. */
  language: string;
  translate: boolean;
  prompt: string;
}

/** An upload's fields for these options, less the empty ones. */
export function optionFields({ language, prompt }: Options): [name: string, value: string][] {
  return Object.entries({ language, prompt: prompt.trim() }).filter(([, value]) => value !== "");
}

/** Leaves out what this model cannot do. A language may be remembered from another one. */
export function supportedOptions(options: Options, languages: Language[]): Options {
  return {
    ...options,
    language: languages.some(({ code }) => code === options.language) ? options.language : "",
    translate: options.translate && languages.length !== 1,
  };
}

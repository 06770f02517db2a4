const list = new Intl.ListFormat("en");

export const quotedList = (names: Iterable<string>) => list.format(Array.from(names, (name) => `“${name}”`));

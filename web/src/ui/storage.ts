// Storage throws where the user blocks site data; a choice then lasts until the page is reloaded.

export function loadStored<T extends object>(key: string, defaults: T): T {
  try {
    return { ...defaults, ...(JSON.parse(localStorage.getItem(key) ?? "{}") as Partial<T>) };
  } catch {
    return defaults;
  }
}

export function store(key: string, value: object): void {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    console.warn(`The settings "${key}" were not saved:`, error);
  }
}

/** Starts a download. The server's name for the file, if it gives one, comes before `name`. */
export function saveUrl(href: string, name: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

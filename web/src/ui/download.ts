/** Starts a download. The server's name for the file, if it gives one, comes before `name`. */
export function saveUrl(href: string, name: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function saveText(text: string, name: string): void {
  // With a text type, some browsers add ".txt" to the name.
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  saveUrl(href, name);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

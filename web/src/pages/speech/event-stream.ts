/** Cuts a text/event-stream, which arrives in pieces of any size, into the data of its events. */
export class EventStreamParser {
  #line = "";
  #data: string[] = [];

  push(text: string): string[] {
    const lines = (this.#line + text).split(/\r?\n/);
    this.#line = lines.pop() ?? "";
    const events: string[] = [];
    for (const line of lines) {
      if (line.startsWith("data:")) this.#data.push(line.replace(/^data: ?/, ""));
      else if (line === "" && this.#data.length > 0) events.push(this.#data.splice(0).join("\n"));
    }
    return events;
  }
}

import { Timeline } from "../overlay/timeline.ts";
import type { CameraEvent, Caption, LiveMessage, Visit } from "./types.ts";
import { socketUrl, urlOf } from "./urls.ts";

/** What the WebSocket has said: a timeline for each camera, and its news for whoever listens. */
export class LiveFeed {
  readonly #timelines = new Map<string, Timeline>();
  readonly #listeners = new Set<(event: CameraEvent) => void>();
  readonly #captionListeners = new Set<(caption: Caption) => void>();
  readonly #visitListeners = new Set<(visit: Visit) => void>();
  readonly #modeListeners = new Set<() => void>();

  timeline(camera: string): Timeline {
    const timeline = this.#timelines.get(camera) ?? new Timeline();
    this.#timelines.set(camera, timeline);
    return timeline;
  }

  keepOnly(cameras: string[]): void {
    for (const id of this.#timelines.keys()) if (!cameras.includes(id)) this.#timelines.delete(id);
  }

  /** Returns the function that stops listening. */
  onEvent(listener: (event: CameraEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Returns the function that stops listening. */
  onCaption(listener: (caption: Caption) => void): () => void {
    this.#captionListeners.add(listener);
    return () => this.#captionListeners.delete(listener);
  }

  /** For each new revision of a visit. Returns the function that stops listening. */
  onVisit(listener: (visit: Visit) => void): () => void {
    this.#visitListeners.add(listener);
    return () => this.#visitListeners.delete(listener);
  }

  /** For a change of the mode or the snoozes. Returns the function that stops listening. */
  onMode(listener: () => void): () => void {
    this.#modeListeners.add(listener);
    return () => this.#modeListeners.delete(listener);
  }

  /** Connects once. The result is for watching its state and closing it. */
  connect(onCamerasChanged: () => void): WebSocket {
    const socket = new WebSocket(socketUrl(urlOf("/api/v1/live", { query: { history: 1 } })));
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      const message = JSON.parse(data) as LiveMessage;
      switch (message.kind) {
        case "tracks":
          this.timeline(message.camera).addTracks(Date.parse(message.time), message.tracks, message.media_time);
          break;
        case "event":
          this.timeline(message.event.camera).addEvent(message.event);
          for (const listener of this.#listeners) listener(message.event);
          break;
        case "caption":
          for (const listener of this.#captionListeners) listener(message);
          break;
        case "visit":
          for (const listener of this.#visitListeners) listener(message.visit);
          break;
        case "mode":
          for (const listener of this.#modeListeners) listener();
          onCamerasChanged(); // A mode can stop them, or their recording.
          break;
        case "cameras":
          onCamerasChanged();
      }
    };
    return socket;
  }
}

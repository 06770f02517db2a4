interface StageInfo {
  title: string;
  /** The stage that feeds it. */
  after: string | null;
  about: string;
}

const stages = new Map<string, StageInfo>(
  Object.entries({
    decode: {
      title: "Decode",
      after: "cameras",
      about: "Turns packets into pictures. If it falls a second behind, it skips to the next keyframe. An idle camera's packets wait here, until a keyframe that shows no change replaces them.",
    },
    sample: {
      title: "Idle samples",
      after: "cameras",
      about: "Looks at an idle camera's keyframes, and at a few packets between them, for any sign of change.",
    },
    motion: {
      title: "Motion and tracks",
      after: "decode",
      about:
        "Finds what moves, follows it, and applies zones and lines. When it is busy, the newest frame replaces the one that waits.",
    },
    jpeg: {
      title: "Previews",
      after: "decode",
      about: "Makes snapshots and the MJPEG preview, only while someone asks. Live video needs no such work.",
    },
    events: {
      title: "Events",
      after: "motion",
      about: "Stores every camera's events in the database, then announces them.",
    },
    "detect.region": {
      title: "Region search",
      after: "motion",
      about: "Runs the detection model where something moves, to give it a label. Some replacing is by design.",
    },
    "detect.sweep": {
      title: "Sweep",
      after: "motion",
      about: "Runs the detection model over the whole picture now and then, to find what stands still.",
    },
    alerts: { title: "Alert rules", after: "events", about: "Matches each event against the rules." },
    "events.spool": {
      title: "Event spool",
      after: "events",
      about: "Holds events on disk while PostgreSQL is away.",
    },
    webhooks: { title: "Webhooks", after: "alerts", about: "Posts alerts, and tries again those that did not arrive." },
    mqtt: { title: "MQTT", after: "alerts", about: "Publishes to the broker." },
    "mqtt.commands": { title: "MQTT switches", after: "mqtt", about: "Applies what the broker's clients switch." },
    record: {
      title: "Record",
      after: "cameras",
      about: "Writes the camera's own video to disk, without decoding it. It is the last thing to be given up.",
    },
    mask: {
      title: "Mask live video",
      after: "cameras",
      about: "Encodes a camera's video again with its privacy masks blacked out, while someone watches.",
    },
    "mask.footage": {
      title: "Mask footage",
      after: "record",
      about: "Encodes footage again with its privacy masks blacked out, when it is played or downloaded.",
    },
    listen: { title: "Listen", after: "cameras", about: "Decodes a camera's sound and feeds it to live speech." },
    ptz: {
      title: "Steering",
      after: "cameras",
      about: "Sends moves to a camera. A newer move replaces one that waits.",
    },
    speech: { title: "Speech files", after: null, about: "Transcribes uploads, by priority, one window at a time." },
    batches: {
      title: "Batch jobs",
      after: null,
      about: "Takes stored transcription jobs from the database, and runs them at low priority. An item is one attempt.",
    },
    "speech.final": {
      title: "Live speech",
      after: null,
      about: "Transcribes each utterance from a microphone or a camera once it has ended.",
    },
    "speech.partial": {
      title: "Live guesses",
      after: null,
      about: "Guesses at an utterance that is still going on. A newer guess replaces one that waits.",
    },
  }),
);

export const stageOrder = [...stages.keys()];

export const stageInfo = (name: string): StageInfo => stages.get(name) ?? { title: name, after: null, about: "" };

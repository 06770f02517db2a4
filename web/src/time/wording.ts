import { contains, dayAround, isRepeated } from "./period.ts";

function writer(options: Intl.DateTimeFormatOptions) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time: number) => format.format(time);
}

const withZone = new Intl.DateTimeFormat(undefined, { timeZoneName: "short" });
const zoneText = (time: number) => withZone.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? "";

/** Names the zone in the hour that comes twice. */
function clockWriter(options: Intl.DateTimeFormatOptions) {
  const write = writer(options);
  return (time: number) => (isRepeated(time) ? `${write(time)} ${zoneText(time)}` : write(time));
}

export const timeZone = withZone.resolvedOptions().timeZone;

export const timeText = clockWriter({ timeStyle: "medium" });
export const minuteText = clockWriter({ timeStyle: "short" });
export const dateText = writer({ dateStyle: "medium" });
export const shortDateText = writer({ month: "short", day: "numeric" });
export const momentText = clockWriter({ dateStyle: "medium", timeStyle: "medium" });
export const dayText = writer({ dateStyle: "full" });

/** To the minute, and with its date unless that is today's. */
export const nearMomentText = (time: number) =>
  contains(dayAround(Date.now()), time) ? minuteText(time) : `${shortDateText(time)}, ${minuteText(time)}`;

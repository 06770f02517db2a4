import { contains, dayAround, type Period } from "../../../time/period.ts";
import { momentText, timeText } from "../../../time/wording.ts";

/** With its date, which is repeated only if it changes. */
export const periodText = ({ start, end }: Period) =>
  `${momentText(start)} – ${(contains(dayAround(start), end) ? timeText : momentText)(end)}`;

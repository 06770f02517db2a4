import { localRfc3339, type Period } from "../../time/period.ts";
import type { Tally } from "./tally.ts";

/** A spreadsheet runs a cell that begins like a formula, unless an apostrophe stands before it. */
function cell(text: string): string {
  const formula = /^ *[=+\-@\t\r]/.test(text);
  return formula || /[",;\r\n]/.test(text) ? `"${formula ? "'" : ""}${text.replaceAll('"', '""')}"` : text;
}

/** The charts as a file, with a row for each bar of each series. An empty `label` stands for all. */
export function csvText(tallies: Tally[], columns: Period[], label: string, zone: string): string {
  const rows = tallies.flatMap(({ camera, kind, name, series }) =>
    columns.flatMap(({ start }, column) =>
      series.map(({ name: way, counts }) => {
        const direction = kind === "line" ? way.toLowerCase() : "";
        return [localRfc3339(start), zone, camera, kind, name, direction, label || "all", String(counts[column] ?? 0)];
      }),
    ),
  );
  const head = ["time", "time_zone", "camera", "kind", "name", "direction", "label", "count"];
  // Excel takes a file for UTF-8 only by its byte order mark.
  return `\uFEFF${[head, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}

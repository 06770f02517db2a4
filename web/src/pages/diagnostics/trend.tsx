import { keptMs } from "./samples.ts";

/** Figures are not fetched while the tab is hidden or the server away. No line is drawn across that. */
const maxGapMs = 6000;

/** The least of 1, 2, 5, 10 and so on that is not under the value. */
function roundedUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

interface Props<Figures> {
  samples: { time: number; stats: Figures }[];
  /** At most two. */
  series: Record<string, (stats: Figures) => number>;
  format: (value: number) => string;
}

/** A line chart of the last minutes. Its key gives the newest values as text. */
export function Trend<Figures>({ samples, series, format }: Props<Figures>) {
  const newest = samples.at(-1);
  if (!newest) return null;
  const lines = Object.entries(series);
  const top = roundedUp(Math.max(1, ...lines.flatMap(([, read]) => samples.map(({ stats }) => read(stats)))));

  const path = (read: (stats: Figures) => number) =>
    samples.map(({ time, stats }, index) => {
      const point = `${100 - (100 * (newest.time - time)) / keptMs},${100 - (100 * read(stats)) / top}`;
      return time - (samples[index - 1]?.time ?? -Infinity) > maxGapMs ? `M${point}h0` : `L${point}`;
    });

  return (
    <div class="trend">
      <p class="key">
        {lines.map(([name, read], index) => (
          <span key={name} data-line={index}>
            {name} <b>{format(read(newest.stats))}</b>
          </span>
        ))}
      </p>
      <div class="scale" aria-hidden="true">
        <span>{format(top)}</span>
        <span>0</span>
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        <path class="rule" d="M0,0H100M0,50H100M0,100H100" />
        {lines.map(([name, read], index) => (
          <path key={name} data-line={index} d={path(read).join("")} />
        ))}
      </svg>
      <div class="span" aria-hidden="true">
        <span>{keptMs / 60_000} minutes ago</span>
        <span>now</span>
      </div>
    </div>
  );
}

import { useEffect, useId, useRef, useState } from "preact/hooks";
import { href } from "../../route.ts";
import { clamp, type Period } from "../../time/period.ts";
import { useSize } from "../../ui/hooks.ts";
import { scaleTop, sum, type Tally } from "./tally.ts";

const height = 170;
const plot = { left: 38, top: 8, bottom: height - 22 };
const letterPixels = 7;
const compact = new Intl.NumberFormat(undefined, { notation: "compact" });

interface Props {
  tally: Tally;
  columns: Period[];
  /** Names a column by its start. */
  nameOf: (time: number) => string;
}

function Table({ tally: { camera, series }, columns, nameOf }: Props) {
  return (
    <table>
      <thead>
        <tr>
          <th scope="col">From</th>
          {series.map(({ name }) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {columns.map(({ start }, column) => (
          <tr key={start}>
            <th scope="row">
              <a href={href({ page: "history", camera, at: start })}>{nameOf(start)}</a>
            </th>
            {series.map(({ name, counts }) => (
              <td key={name}>{counts[column]?.toLocaleString()}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Stacked bars for one line or zone, with the same figures as a table. */
export function Chart({ tally, columns, nameOf }: Props) {
  const { camera, kind, name, series } = tally;
  const space = useRef<HTMLDivElement>(null);
  const { width } = useSize(space);
  const titleId = useId();
  const [pointed, setPointed] = useState<number | null>(null);

  const stacked = (column: number, depth = series.length) =>
    sum(series.slice(0, depth).map(({ counts }) => counts[column] ?? 0));
  const totals = columns.map((_, column) => stacked(column));
  const most = Math.max(...totals);
  const top = scaleTop(most);
  const pitch = Math.max(width - plot.left, 1) / columns.length;
  const labelPixels = letterPixels * Math.max(9, ...columns.map(({ start }) => nameOf(start).length));
  const labelEvery = [1, 2, 3, 4, 6, 8].find((count) => count * pitch >= labelPixels) ?? 12;
  const x = (column: number) => plot.left + column * pitch;
  const y = (count: number) => plot.bottom - ((plot.bottom - plot.top) * count) / top;
  const columnName = (column: number) => nameOf(columns[column]?.start ?? 0);
  const summary = most === 0 ? "Nothing counted" : `${sum(totals)} in all, most at ${columnName(totals.indexOf(most))}`;

  function point({ clientX }: PointerEvent) {
    const along = clientX - (space.current?.getBoundingClientRect().left ?? 0) - plot.left;
    setPointed(clamp(Math.floor(along / pitch), 0, columns.length - 1));
  }

  function leave({ pointerType }: PointerEvent) {
    // A finger leaves as it is lifted, and its bar stays chosen until the next tap.
    if (pointerType === "mouse") setPointed(null);
  }

  useEffect(() => {
    const letGo = ({ target }: PointerEvent) => {
      if (!(target instanceof Node && space.current?.contains(target))) setPointed(null);
    };
    addEventListener("pointerdown", letGo);
    return () => removeEventListener("pointerdown", letGo);
  }, []);

  return (
    <section class="chart" aria-labelledby={titleId}>
      <h2 id={titleId}>
        <bdi>{name}</bdi>{" "}
        <span class="hint">
          {kind} on <bdi>{camera}</bdi>
        </span>
      </h2>
      <p class="legend">
        <span>{pointed === null ? "In all" : columnName(pointed)}</span>
        {series.map(({ name: way, counts }, index) => (
          <span key={way} data-series={index}>
            {way} <b>{(pointed === null ? sum(counts) : counts[pointed])?.toLocaleString()}</b>
          </span>
        ))}
      </p>
      <div ref={space} onPointerDown={point} onPointerMove={point} onPointerLeave={leave}>
        <svg width="100%" height={height} role="img" aria-label={`Bar chart. ${summary}.`}>
          {pointed !== null && (
            <rect class="pointed" x={x(pointed)} y={plot.top} width={pitch} height={plot.bottom - plot.top} />
          )}
          {[0, top / 2, top].map((count) => (
            <g key={count}>
              <line x1={plot.left} x2={width} y1={y(count)} y2={y(count)} />
              <text x={plot.left - 8} y={y(count) + 4} text-anchor="end">
                {compact.format(count)}
              </text>
            </g>
          ))}
          {columns.map(({ start }, column) => (
            <g key={start}>
              {series.map(({ name: way }, index) => {
                const [low, high] = [y(stacked(column, index)), y(stacked(column, index + 1))];
                const bar = { x: x(column + 0.12), y: high, width: 0.76 * pitch, height: low - high };
                return low > high && <rect key={way} data-series={index} {...bar} />;
              })}
              {column % labelEvery === 0 && x(column + 0.5) + labelPixels / 3 < width && (
                <text x={x(column + 0.5)} y={height - 5} text-anchor="middle">
                  {nameOf(start)}
                </text>
              )}
            </g>
          ))}
        </svg>
      </div>
      <details>
        <summary>As a table</summary>
        <Table tally={tally} columns={columns} nameOf={nameOf} />
      </details>
    </section>
  );
}

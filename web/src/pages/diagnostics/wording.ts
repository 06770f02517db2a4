const brief = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

/** To a tenth below ten, and whole above. */
export const figure = (value: number) => (value < 10 ? brief.format(value) : Math.round(value).toLocaleString());

export const durationText = (ms: number) => (ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);

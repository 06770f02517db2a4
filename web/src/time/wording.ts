function writer(options: Intl.DateTimeFormatOptions) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time: number) => format.format(time);
}

export const timeText = writer({ timeStyle: "medium" });
export const minuteText = writer({ timeStyle: "short" });
export const dateText = writer({ dateStyle: "medium" });
export const shortDateText = writer({ month: "short", day: "numeric" });
export const momentText = writer({ dateStyle: "medium", timeStyle: "medium" });

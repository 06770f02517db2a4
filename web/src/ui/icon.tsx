const paths = {
  add: "M12 5v14M5 12h14",
  back: "M14.5 6l-6 6 6 6",
  forward: "M9.5 6l6 6-6 6",
  subtract: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  camera: "M5 6h9a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2zM16 11l5-3v8l-5-3",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.01",
  tune: "M4 8h9M17 8h3M15 5.5v5M4 16h3M11 16h9M9 13.5v5",
  home: "M4 11.5L12 4l8 7.5M6.5 10v10h11V10",
  pause: "M9 6v12M15 6v12",
  play: "M8 5.5v13l10-6.5z",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  remove: "M5 7h14M9 7V4h6v3M7 7l1 13h8l1-13",
  expand: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  activity: "M3 12h4l3-7 4 14 3-7h4",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  stop: "M7 7h10v10H7z",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M5 15v5h14v-5",
  download: "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 20h14",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  done: "M5 12.5l4.5 4.5L19 7.5",
  again: "M19.5 13a7.5 7.5 0 1 1-2-6.2L20 9M20 4v5h-5",
  rewind: "M4.5 13a7.5 7.5 0 1 0 2-6.2L4 9M4 4v5h5",
  record: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM12 11.5v1",
  history: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM12 8v4.5l3 1.5",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  star: "M12 4l2.5 5.2 5.5.8-4 4 1 5.6-5-2.7-5 2.7 1-5.6-4-4 5.5-.8z",
  speech: "M4 5h16v11h-9l-4 4v-4H4z",
  captions: "M3 6h18v12H3zM7 11h2M12 11h5M7 14.5h6M16 14.5h1",
  sound: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM15.5 9a4 4 0 0 1 0 6M18 6.5a8 8 0 0 1 0 11",
  muted: "M4 9.5v5h3.5L12 19V5L7.5 9.5zM16 9.5l5 5M21 9.5l-5 5",
  range: "M8 5H5v14h3M16 5h3v14h-3M9 12h6",
  bell: "M6 17v-6a6 6 0 0 1 12 0v6M4.5 17h15M10 20.5h4",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM5 20a7 5.5 0 0 1 14 0",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  chart: "M4 20h16M7 16v-5M12 16V5M17 16V9",
  inbox: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h4.5l1 2.5h5l1-2.5H20",
  more: "M4 7h16M4 12h16M4 17h16",
  link: "M10 14a4 4 0 0 0 5.7 0l3.1-3.1a4 4 0 0 0-5.7-5.7l-1 1M14 10a4 4 0 0 0-5.7 0l-3.1 3.1a4 4 0 0 0 5.7 5.7l1-1",
  spot: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M9 9h6v6H9z",
  snooze: "M6 17v-6a6 6 0 0 1 12 0v6M4.5 17h15M10 20.5h4M10.2 9.5h3.6l-3.6 4.2h3.6",
  silenced: "M6 17v-6c0-1 .2-1.8.6-2.6M9.5 5.5A6 6 0 0 1 18 11v2.5M4.5 17H16M10 20.5h4M4 4l16 16",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}

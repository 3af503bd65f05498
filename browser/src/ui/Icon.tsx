/** Line drawings on a 20 by 20 grid. */
const PATHS = {
  play: "M6 4l10 6-10 6z",
  stop: "M5.5 5.5h9v9h-9z",
  record: "M10 5.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9z",
  loop: "M4 10V9a3 3 0 013-3h9l-2.5-2.5M16 10v1a3 3 0 01-3 3H4l2.5 2.5",
  click: "M8 3.5h4L15.5 16.5h-11zM10 13l5.5-7.5",
  draw: "M4 16l.8-3.6 8.4-8.4 2.8 2.8-8.4 8.4zM11.5 5.7l2.8 2.8",
  select: "M5 3.5l10 6-4.5 1.2L8 15.5z",
  erase: "M8 16l-4.5-4.5 7.5-7.5 5.5 5.5L10 16zM7 8l5.5 5.5M8 16h8",
  undo: "M7 4L3.5 7.5 7 11M3.5 7.5H12a4 4 0 010 8H8",
  redo: "M13 4l3.5 3.5L13 11M16.5 7.5H8a4 4 0 000 8h4",
  plus: "M10 4.5v11M4.5 10h11",
  minus: "M4.5 10h11",
  fit: "M3.5 7.5v-3h3M13.5 4.5h3v3M16.5 12.5v3h-3M6.5 15.5h-3v-3",
  close: "M5.5 5.5l9 9M14.5 5.5l-9 9",
  check: "M4.5 10.5L8 14l7.5-8",
  trash: "M4 6h12M8 6V4h4v2M5.5 6l.8 10h7.4l.8-10",
  file: "M5 3h6l4 4v10H5zM11 3v4h4",
  open: "M3 5h5l1.5 2H17v8.5H3z",
  download: "M10 3.5v9M6.5 9l3.5 3.5L13.5 9M4 16h12",
  drag: "M7.5 5v.1M12.5 5v.1M7.5 10v.1M12.5 10v.1M7.5 15v.1M12.5 15v.1",
  get: "M16 4v12M13 10H4M7.5 6.5L4 10l3.5 3.5",
  send: "M16 4v12M3.5 10h9M9 6.5l3.5 3.5L9 13.5",
  settings: "M3.5 6.5h7m4 0h2M3.5 13.5h2m4 0h7M12.5 4.5a2 2 0 100 4 2 2 0 000-4zM7.5 11.5a2 2 0 100 4 2 2 0 000-4z",
  library: "M5.5 3.5h9v13L10 13l-4.5 3.5z",
  star: "M10 3l2.1 4.6 4.9.6-3.6 3.4.9 4.9L10 14.1l-4.3 2.4.9-4.9L3 8.2l4.9-.6z",
  keys: "M2.5 5h15v10h-15zM6 8.5v.1M10 8.5v.1M14 8.5v.1M7 12h6",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

import type { Span } from "../song/song";
import { bars } from "../state/work";
import { strike } from "./output";

const CLICK = { downbeat: 76, other: 77, velocity: 100, seconds: 0.05 };

export function click(downbeat: boolean, time: number): void {
  strike(null, downbeat ? CLICK.downbeat : CLICK.other, CLICK.velocity, time)(time + CLICK.seconds);
}

/** Schedules a click for each pulse in a span of beats. */
export function clickThrough([start, end]: Span, timeOf: (beat: number) => number): void {
  const grid = bars.value;
  for (let bar = grid.at(start); grid.line(bar) < end; bar++) {
    for (let beat = grid.line(bar); beat < Math.min(grid.line(bar + 1) - 1e-6, end); beat += grid.pulse) {
      if (beat >= start) click(beat === grid.line(bar), timeOf(beat));
    }
  }
}

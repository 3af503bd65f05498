import { useEffect, useRef } from "preact/hooks";
import { paintMiniature } from "../roll/paint-notes";
import { useCanvas } from "../roll/canvas";
import { palette } from "../roll/palette";
import { counted } from "../song/names";
import { clamp, countNotes } from "../song/song";
import type { Take } from "../song/take";
import { playing, play, seek } from "../sound/player";
import { bars, chosen, discardTakes, keepTake, take, takes } from "../state/work";
import { IconButton } from "./controls";
import { Icon } from "./Icon";
import { ToLibrary } from "./Library";

/** Shows a take and plays it from the bar before. While the song is playing, it just takes over. */
export function audition(index: number): void {
  if (index >= takes.value.length) return;
  chosen.value = index;
  if (playing.value) return;
  const [start] = (take.value ?? takes.value[0]!).span;
  seek(Math.max(bars.value.line(Math.max(bars.value.at(start) - 1, 0)), 0));
  void play();
}

export function Takes() {
  if (!takes.value.length) {
    return (
      <section class="takes empty" aria-label="Takes">
        Takes appear here. Listen to each, then keep the one you like.
      </section>
    );
  }
  return (
    <section class="takes" aria-label="Takes">
      <ul>
        <li>
          <button
            class="take without"
            aria-pressed={!take.value}
            title="Your song alone (0)"
            onClick={() => audition(-1)}
          >
            Without
          </button>
        </li>
        {takes.value.map((each, index) => (
          <TakeCard key={index} take={each} index={index} />
        ))}
      </ul>
      <div class="verdict">
        <button class="primary" title="Keep this take (Shift+Enter)" disabled={!take.value} onClick={keepTake}>
          <Icon name="check" /> Keep
        </button>
        <ToLibrary label="To library" />
        <button onClick={() => discardTakes()}>Discard all</button>
      </div>
    </section>
  );
}

function TakeCard({ take, index }: { take: Take; index: number }) {
  const canvas = useCanvas(
    (pen) =>
      paintMiniature(
        pen,
        take.parts.map((part) => [palette.value.fresh, part.notes]),
        take.span,
      ),
    [take],
  );
  const [card, isChosen] = [useRef<HTMLLIElement>(null), chosen.value === index];
  useEffect(() => {
    // More takes arrive past the edge of the strip.
    const { offsetLeft, offsetWidth, parentElement } = card.current!;
    const strip = parentElement!;
    if (isChosen) strip.scrollLeft = clamp(strip.scrollLeft, offsetLeft + offsetWidth - strip.clientWidth, offsetLeft);
  }, [isChosen]);
  return (
    <li ref={card}>
      <button
        class="take"
        aria-pressed={isChosen}
        title={
          take.seed === undefined ? undefined : [`Seed ${take.seed}`, take.origin?.model].filter(Boolean).join(", by ")
        }
        onClick={() => audition(index)}
      >
        <span>
          <b>Take {index + 1}</b> <small>{counted(countNotes(take.parts), "note")}</small>
        </span>
        <canvas ref={canvas} />
      </button>
      <IconButton icon="close" label={`Discard take ${index + 1}`} onClick={() => discardTakes(index)} />
    </li>
  );
}

import { useComputed } from "@preact/signals";
import { useCanvas } from "../roll/canvas";
import { playhead, playing } from "../sound/player";
import { Icon } from "../ui/Icon";
import { lengthsOf, LETTERS, type Match, type Side } from "./match";
import { paintSide } from "./paint";
import { current, heard, listen, verdict } from "./session";

export function SideCard({ match, side }: { match: Match; side: Side }) {
  const letter = LETTERS[side];
  const { bar, whole } = lengthsOf(match);
  const canvas = useCanvas((pen) => paintSide(pen, match, side), [match]);
  const place = useComputed(() => `--beat: ${playhead.value ?? 0}`);
  const sounding = playing.value && current.value === side;
  const who = verdict.value?.sides[side];

  function playFromBar({ offsetX }: MouseEvent): void {
    listen(side, bar * Math.floor(((offsetX / canvas.current!.clientWidth) * whole) / bar));
  }

  return (
    <section class="side" aria-label={`Side ${letter}`} data-sounding={sounding}>
      <div class="side-head">
        <button class="listen" aria-label={`${sounding ? "Stop" : "Play"} ${letter}`} onClick={() => listen(side)}>
          <Icon name={sounding ? "stop" : "play"} />
          {letter}
        </button>
        {who ? <h2>{who.name}</h2> : <p>{heard.value.includes(side) ? "Heard" : "Not heard yet"}</p>}
        {verdict.value?.choice === letter.toLowerCase() && <span class="preferred">Your choice</span>}
      </div>
      <div class="side-roll" style={`--beats: ${whole}`}>
        <canvas ref={canvas} role="img" aria-label={`Piano roll of ${letter}`} onClick={playFromBar} />
        {sounding && <div class="side-playhead" style={place} />}
      </div>
      {who && (
        <dl class="figures">
          <div title="The share of four-note figures that had been played before">
            <dt>Repetition</dt>
            <dd>{who.repetition === null ? "–" : `${Math.round(100 * who.repetition)}%`}</dd>
          </div>
          <div title="How far its use of the scale lies from the training music's; 0 is alike">
            <dt>Corpus divergence</dt>
            <dd>{who.corpus_divergence === null ? "–" : `${who.corpus_divergence.toFixed(3)} bits`}</dd>
          </div>
        </dl>
      )}
    </section>
  );
}

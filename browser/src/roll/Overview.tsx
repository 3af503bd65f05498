import { useComputed } from "@preact/signals";
import { shown, take } from "../state/work";
import { useCanvas } from "./canvas";
import { paintMiniature } from "./paint-notes";
import { palette, trackColour } from "./palette";
import { extent, setView, view } from "./view";

/** The whole song in miniature, which is also the roll's scroll bar. */
export function Overview() {
  const canvas = useCanvas((pen) => {
    const own = shown.value.tracks.map(({ notes }, index) => [trackColour(index), notes] as const);
    const fresh = take.value?.parts.map(({ notes }) => [palette.value.fresh, notes] as const) ?? [];
    paintMiniature(pen, [...own, ...fresh], [0, extent.value]);
  });
  const frame = useComputed(() => {
    const percent = (beats: number) => `${(100 * beats) / extent.value}%`;
    return `left: ${percent(view.value.left)}; width: ${percent(view.value.beats)}`;
  });

  function scroll(event: PointerEvent): void {
    const element = canvas.current!;
    if (event.type === "pointerdown") element.setPointerCapture(event.pointerId);
    if (!element.hasPointerCapture(event.pointerId)) return;
    const { beats } = view.value;
    setView({ left: Math.min((event.offsetX / element.clientWidth) * extent.value - beats / 2, extent.value - beats) });
  }

  return (
    <div class="overview" aria-hidden="true">
      <canvas ref={canvas} onPointerDown={scroll} onPointerMove={scroll} />
      <div class="overview-frame" style={frame} />
    </div>
  );
}

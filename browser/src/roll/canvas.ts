import { effect, signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";

/**
 * A canvas that stays sharp at any size. `paint` runs again when a signal that it read changes,
 * but at most once a frame, however fast notes come in.
 */
export function useCanvas(paint: (pen: CanvasRenderingContext2D) => void, inputs: unknown[] = []) {
  const ref = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const canvas = ref.current!;
    const resizes = signal(0);
    let [frame, unwatch] = [0, () => {}];

    function repaint(): void {
      let painted = false;
      unwatch();
      unwatch = effect(() => {
        // This second run reads no signal, so nothing more is noticed until the frame.
        if (painted) return void (frame = requestAnimationFrame(repaint));
        painted = true;
        void resizes.value;
        const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
          Math.round(side * devicePixelRatio),
        );
        if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
        const pen = canvas.getContext("2d")!;
        pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
        paint(pen);
      });
    }

    const observer = new ResizeObserver(() => resizes.value++);
    observer.observe(canvas);
    frame = requestAnimationFrame(repaint);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
      unwatch();
    };
  }, inputs);
  return ref;
}

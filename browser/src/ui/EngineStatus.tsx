import { link } from "../state/descant";

export const ENGINE_NAMES = { webgpu: "WebGPU", wasm: "WebAssembly", numpy: "NumPy", native: "Native engine" };

export function EngineStatus() {
  const { state, progress, engine, message } = link.status.value;
  const headline = { loading: "Loading", ready: engine && ENGINE_NAMES[engine], offline: "Not running" }[state];
  return (
    <div class="engine" data-state={state}>
      <p role="status" aria-label="Engine">
        <b>{headline}</b>
        <small>{message || (state === "ready" && "Your notes stay on this computer")}</small>
      </p>
      {state === "loading" && <progress aria-label="Loading Descant" value={progress} />}
    </div>
  );
}

import { useSignalEffect } from "@preact/signals";
import { soundsLoading } from "../sound/synth";
import { announcement, notice } from "../state/notices";
import { options, setOption } from "../state/settings";
import { IconButton } from "./controls";

const INFO_MS = { least: 3000, perCharacter: 60 };

export function Notices() {
  useSignalEffect(() => {
    if (notice.value?.kind !== "info") return;
    const timer = setTimeout(
      () => (notice.value = null),
      INFO_MS.least + INFO_MS.perCharacter * notice.value.text.length,
    );
    return () => clearTimeout(timer);
  });

  const { kind, text } = notice.value ?? { kind: "waiting", text: soundsLoading.value ? "Loading the sounds…" : "" };
  const shown = text && (
    <div class={`notice ${kind}`}>
      <p>{text}</p>
      <Remedy />
      {kind !== "waiting" && <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = null)} />}
    </div>
  );
  return (
    <div class="notices">
      <div role="alert">{kind === "error" && shown}</div>
      <div role="status" aria-label="Messages">
        {kind !== "error" && shown}
      </div>
      <p class="unseen" role="status" aria-label="Piano roll">
        {announcement}
      </p>
    </div>
  );
}

/** A model that was picked may be unable to do the task, or to take the style. */
function Remedy() {
  if (!["model", "style"].includes(notice.value?.option ?? "") || !options.value.model) return null;
  return <button onClick={() => (setOption("model", undefined), (notice.value = null))}>Set the model to Auto</button>;
}

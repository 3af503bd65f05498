import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { IconButton } from "./controls";
import type { IconName } from "./Icon";

/** A button, and the dialog that it opens. */
export function Dialog({ icon, label, children }: { icon: IconName; label: string; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current!.close();
  return (
    <>
      <IconButton icon={icon} label={label} onClick={() => dialog.current!.showModal()} />
      <dialog id={icon} ref={dialog} aria-label={label} onClick={({ target }) => target === dialog.current && close()}>
        <div>
          <h2>
            {label} <IconButton icon="close" label="Close" onClick={close} />
          </h2>
          {children}
        </div>
      </dialog>
    </>
  );
}

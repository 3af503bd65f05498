import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { IconButton } from "./controls";
import type { IconName } from "./Icon";

interface Props {
  icon: IconName;
  label: string;
  captioned?: boolean;
  onOpen?: () => void;
  onClose?: () => void;
  children: ComponentChildren;
}

/** A button, and the dialog that it opens. Its id is its icon's name. */
export function Dialog({ icon, label, captioned, onOpen, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current!.close();
  return (
    <>
      <IconButton icon={icon} label={label} onClick={() => (onOpen?.(), dialog.current!.showModal())}>
        {captioned && label}
      </IconButton>
      <dialog
        id={icon}
        ref={dialog}
        aria-label={label}
        onClose={onClose}
        onClick={({ target }) => target === dialog.current && close()}
      >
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

/** Small controls that every panel uses. */
import { h, type ComponentProps, type HTMLAttributes, type RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "./Icon";

type ButtonProps = ComponentProps<"button"> & { icon: IconName; label: string; shortcut?: string };

/** Its children, if it has any, are a caption that narrow screens hide. */
export function IconButton({ icon, label, shortcut, children, ...rest }: ButtonProps) {
  return (
    <button class="quiet" aria-label={label} title={shortcut ? `${label} (${shortcut})` : label} {...rest}>
      <Icon name={icon} />
      {children && <span class="caption">{children}</span>}
    </button>
  );
}

/** A list that acts when something is picked, and then shows its label again. */
export function Menu(props: {
  label: string;
  items: readonly string[];
  labelOf?: (item: string) => string;
  onPick: (item: string) => void;
}) {
  return (
    <select
      class="menu"
      aria-label={props.label}
      onChange={({ currentTarget }) => {
        props.onPick(currentTarget.value);
        currentTarget.value = "";
      }}
    >
      <option value="" hidden>
        {props.label}
      </option>
      {props.items.map((item) => (
        <option key={item} value={item}>
          {props.labelOf?.(item) ?? item}
        </option>
      ))}
    </select>
  );
}

interface FileInputProps {
  /** Click it to let the musician choose. */
  picker: RefObject<HTMLInputElement | null>;
  label: string;
  accept: string;
  onPick: (file: File) => Promise<void>;
}

export function FileInput({ picker, label, accept, onPick }: FileInputProps) {
  return (
    <input
      ref={picker}
      type="file"
      aria-label={label}
      accept={accept}
      hidden
      onChange={({ currentTarget }) => {
        const file = currentTarget.files?.[0];
        if (file) void onPick(file);
        currentTarget.value = "";
      }}
    />
  );
}

interface EntryProps extends HTMLAttributes<HTMLInputElement> {
  value: string | number;
  onEnter: (input: HTMLInputElement) => void;
  /** Makes it a field for a number. */
  min?: number;
  max?: number;
  step?: "any";
  maxLength?: number;
  placeholder?: string;
  list?: string;
}

/** An input that takes a new `value` only when that changes, so that no repaint wipes out what is being typed. */
export function Entry({ value, onEnter, ...rest }: EntryProps) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const field = input.current!;
    if (field.value === String(value)) return;
    field.value = String(value);
    // Leaving one field may fill in the next, and typing there should still replace it.
    if (field === document.activeElement) field.select();
  }, [value]);
  return h("input", {
    ref: input,
    type: rest.min === undefined ? "text" : "number",
    autocomplete: "off",
    spellcheck: false,
    onChange: () => onEnter(input.current!),
    ...rest,
  });
}

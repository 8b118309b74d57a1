import { useState } from "react";
import { type Json, same } from "../../json";
import type { FlowNode, Schema } from "../../types";

export type Value = Json | undefined;

export interface ControlProps {
  name: string;
  label: string;
  field: Schema;
  value: Value;
  /** Undefined removes the field. */
  onChange: (value: Value) => void;
  /** Absent for a setting of the bot. */
  node?: FlowNode;
}

/**
 * A control's working copy of its value, which may hold what the value cannot: a row with no key yet, a
 * half-typed number. It is replaced only when the value changes from outside, as by Undo.
 */
export function useWorkingCopy<T>(
  { value, onChange }: Pick<ControlProps, "value" | "onChange">,
  read: (value: Value) => T,
  write: (copy: T) => Value,
): [T, (copy: T) => void] {
  const [held, hold] = useState(() => ({ value, copy: read(value) }));
  const current = same(held.value, value) ? held : { value, copy: read(value) };
  if (current !== held) hold(current);
  return [
    current.copy,
    (copy) => {
      const written = write(copy);
      hold({ value: written, copy });
      if (!same(written, value)) onChange(written);
    },
  ];
}

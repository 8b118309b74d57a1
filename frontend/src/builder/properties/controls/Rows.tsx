import { ArrowUp, Plus, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { isEnter } from "../../../chat/keys";
import { IconButton } from "../../ui/IconButton";

interface Props<T> {
  noun: string;
  rows: T[];
  blank: T;
  onChange: (rows: T[]) => void;
  className?: string;
  /** Whether the rows' order matters, and so can be changed. */
  ordered?: boolean;
  children: (row: T, change: (changes: Partial<T>) => void, name: string) => ReactNode;
}

/** A list to which rows are added. Enter in the last row adds another. */
export function Rows<T>({ noun, rows, blank, onChange, className = "", ordered, children }: Props<T>) {
  const list = useRef<HTMLDivElement>(null);

  function add() {
    flushSync(() => onChange([...rows, blank]));
    list.current?.querySelector<HTMLElement>(".row:last-of-type :is(input, .cm-content)")?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const inLastRow = (event.target as Element).matches(".row:last-of-type input");
    if (inLastRow && isEnter(event.nativeEvent)) add();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the inputs inside it
    <div ref={list} className={`rows ${className}`} onKeyDown={onKeyDown}>
      {rows.map((row, n) => (
        <div key={n} className="row">
          <div className="cells">
            {children(row, (changes) => onChange(rows.with(n, { ...row, ...changes })), `${noun} ${n + 1}`)}
          </div>
          {ordered && (
            <IconButton
              icon={ArrowUp}
              label={`Move ${noun} ${n + 1} up`}
              disabled={n === 0}
              onClick={() => onChange(rows.toSpliced(n, 1).toSpliced(n - 1, 0, row))}
            />
          )}
          <IconButton
            icon={X}
            label={`Remove ${noun} ${n + 1}`}
            onClick={() => onChange(rows.toSpliced(n, 1))}
          />
        </div>
      ))}
      <button type="button" className="text-button" onClick={add}>
        <Plus /> Add {noun}
      </button>
    </div>
  );
}

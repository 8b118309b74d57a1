/** The catalog as a searchable list: the palette, and the picker that floats over the canvas. */

import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { isEnter } from "../../chat/keys";
import { CATEGORIES, entryOf, steps } from "../flow/catalog";
import { addNode } from "../store/editing";
import { type Placement, setState, useBuilder } from "../store/store";
import type { Step } from "../types";
import { StepIcon } from "../ui/icons";

export const DRAGGED_STEP = "application/x-litebot-step";
const PICKER = { width: 300, height: 420 };

function groupsMatching(query: string): [string, Step[]][] {
  const wanted = query.trim().toLowerCase();
  if (wanted) {
    const rank = (step: Step) =>
      [step.label, step.type, step.category, step.description].findIndex((text) =>
        text.toLowerCase().includes(wanted),
      );
    const found = steps.filter((step) => rank(step) >= 0);
    return [["Matches", found.sort((a, b) => rank(a) - rank(b) || a.label.length - b.label.length)]];
  }
  const categories = new Set([...CATEGORIES, ...steps.map((step) => step.category)]);
  return [...categories].map((category) => [category, steps.filter((step) => step.category === category)]);
}

function StepList({ placement }: { placement?: Placement }) {
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const hasEntry = useBuilder((state) => entryOf(state.draft.flow) !== undefined);
  const groups = groupsMatching(query)
    .map(([name, members]) => ({ name, members: members.filter((step) => !(step.entry && hasEntry)) }))
    .filter(({ members }) => members.length);
  const listed = groups.flatMap(({ members }) => members);
  const highlighted = placement || query ? listed[active] : undefined;

  function search(text: string) {
    setQuery(text);
    setActive(0);
  }

  function add(step: Step) {
    search("");
    addNode(step, placement);
  }

  function onKeyDown(event: KeyboardEvent) {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) setActive((active + move + listed.length) % listed.length || 0);
    else if (highlighted && isEnter(event.nativeEvent)) add(highlighted);
    else return;
    event.preventDefault();
  }

  return (
    <>
      <label className="search">
        <Search />
        <input
          // biome-ignore lint/a11y/noAutofocus: the picker opens in order to be typed in
          autoFocus={placement !== undefined}
          aria-label="Search steps"
          placeholder="Search steps"
          value={query}
          onChange={(event) => search(event.target.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      <div className="step-groups">
        {groups.map(({ name, members }) => (
          <section key={name}>
            <h2>{name}</h2>
            {members.map((step) => (
              <button
                key={step.type}
                ref={
                  step === highlighted
                    ? (button) => void button?.scrollIntoView({ block: "nearest" })
                    : undefined
                }
                type="button"
                className={step === highlighted ? "step-choice active" : "step-choice"}
                data-step={step.type}
                title={step.description}
                draggable={!placement}
                onDragStart={(event) => event.dataTransfer.setData(DRAGGED_STEP, step.type)}
                onClick={() => add(step)}
              >
                <StepIcon step={step} />
                <span>
                  {step.label}
                  {placement && <small>{step.description}</small>}
                </span>
              </button>
            ))}
          </section>
        ))}
        {listed.length === 0 && <p className="empty">No step matches “{query}”.</p>}
      </div>
    </>
  );
}

export function Palette() {
  return (
    <nav className="palette" aria-label="Steps">
      <StepList />
    </nav>
  );
}

export function StepPicker() {
  const picker = useBuilder((state) => state.picker);
  if (!picker) return null;
  const left = Math.max(8, Math.min(picker.at.x, innerWidth - PICKER.width - 8));
  const top = Math.max(8, Math.min(picker.at.y, innerHeight - PICKER.height - 8));
  return (
    <>
      <div className="backdrop" onPointerDown={() => setState({ picker: null })} />
      <div
        className="picker floating"
        role="dialog"
        aria-label="Add a step"
        style={{ left, top, width: PICKER.width, maxHeight: PICKER.height }}
      >
        <StepList placement={picker} />
      </div>
    </>
  );
}

/** Every edit passes through `edit`, which is what makes it undoable. */

import type { Draft, Flow } from "../types";
import { getState, isEditable, setState } from "./store";

const DEPTH = 200;
let lastGesture: string | undefined;

/** Edits in a row that name the same `gesture`, such as typing in one field, are undone as one. */
export function edit(change: (draft: Draft) => Draft, gesture?: string): void {
  const state = getState();
  if (!isEditable(state)) return;
  const draft = change(state.draft);
  if (draft.flow === state.draft.flow && draft.settings === state.draft.settings) return;
  const continues = gesture !== undefined && gesture === lastGesture;
  lastGesture = gesture;
  setState({
    draft,
    future: [],
    past: continues ? state.past : [...state.past.slice(1 - DEPTH), state.draft],
  });
}

export function editFlow(change: (flow: Flow) => Flow, gesture?: string): void {
  edit((draft) => ({ ...draft, flow: change(draft.flow) }), gesture);
}

/** For a change that is no edit, such as one made on the server: Undo must not take it back. */
export function amendEveryDraft(amend: (draft: Draft) => Draft): void {
  setState(({ draft, past, future, preview }) => ({
    draft: amend(draft),
    past: past.map(amend),
    future: future.map(amend),
    preview: preview && { ...preview, draft: amend(preview.draft) },
  }));
}

export function endGesture(): void {
  lastGesture = undefined;
}

function travel(from: "past" | "future", to: "past" | "future"): void {
  const state = getState();
  const draft = state[from].at(-1);
  if (!draft || !isEditable(state)) return;
  endGesture();
  setState({ draft, [from]: state[from].slice(0, -1), [to]: [...state[to], state.draft] });
}

export const undo = (): void => travel("past", "future");
export const redo = (): void => travel("future", "past");

/** All of the builder's state. The modules beside this one hold the actions that change it. */

import { useEffect } from "react";
import { create } from "zustand";
import { same } from "../json";
import { page } from "../page";
import type { Preview } from "../preview/types";
import type { Review } from "../review/types";
import type { Draft, Flow, Overlay, Point, References, Report } from "../types";

export type PanelName =
  | "problems"
  | "preview"
  | "versions"
  | "conflict"
  | "tests"
  | "replay"
  | "review"
  | "analytics"
  | "conversation";

export type Dialog =
  | { name: "templates" | "shortcuts" }
  | { name: "published"; assurances?: string[] }
  | { name: "imported"; notes: string[] };

export interface Selection {
  nodes: ReadonlySet<string>;
  edges: ReadonlySet<string>;
}

/** Where a new node goes, and what it is joined to. */
export interface Placement {
  position?: Point;
  after?: { source: string; exit: string };
  onEdge?: string;
}

export interface State {
  draft: Draft;
  /** The draft as the server has it, or as a new bot began. */
  saved: Draft;
  stored: { id: string; version: number | null; liveVersion: number | null } | null;
  saving: boolean;
  /** Whether the checks before a publish are running. */
  checking: boolean;
  past: Draft[];
  future: Draft[];
  selection: Selection;
  references: References;
  report: Report | null;
  panel: PanelName | null;
  overlay: Overlay | null;
  preview: Preview | null;
  review: Review | null;
  dialog: Dialog | null;
  /** The step picker that floats at a point of the screen. */
  picker: (Placement & { at: Point }) | null;
  toast: { text: string; isError: boolean } | null;
}

export const NOTHING: Selection = { nodes: new Set(), edges: new Set() };
const EMPTY: Draft = { flow: { nodes: [], edges: [] }, settings: {} };

export const useBuilder = create<State>(() => ({
  draft: EMPTY,
  saved: EMPTY,
  stored: null,
  saving: false,
  checking: false,
  past: [],
  future: [],
  selection: NOTHING,
  references: {
    tools: [],
    providers: [],
    bots: [],
    knowledgeBases: [],
    mcpServers: [],
    secrets: [],
    groups: [],
    wording: {},
  },
  report: null,
  panel: null,
  overlay: null,
  preview: null,
  review: null,
  dialog: null,
  picker: null,
  toast: null,
}));

export const { getState, setState } = useBuilder;

export const isDirty = (state: State): boolean => !same(state.draft, state.saved);
export const isEditable = (state: State): boolean => page.canEdit && !state.overlay?.flow;
export const shownFlow = (state: State): Flow => state.overlay?.flow ?? state.draft.flow;

export function notify(text: string, isError = false): void {
  setState({ toast: { text, isError } });
}

export function select(...nodeIds: string[]): void {
  setState({ selection: { nodes: new Set(nodeIds), edges: NOTHING.edges } });
}

/** Draws an overlay on the canvas for as long as the component is shown. */
export function useOverlay(overlay: Overlay | null): void {
  useEffect(() => {
    setState({ overlay });
    return () => setState({ overlay: null });
  }, [overlay]);
}

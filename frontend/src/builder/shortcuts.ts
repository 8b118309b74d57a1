import { openPickerInMiddle } from "./canvas/CanvasTools";
import { fitEverything } from "./canvas/viewport";
import { page } from "./page";
import { togglePanel } from "./panels";
import {
  deleteSelection,
  duplicateSelection,
  paste,
  selectAll,
  selectionAsText,
  tidy,
} from "./store/editing";
import { endGesture, redo, undo } from "./store/history";
import { save } from "./store/saving";
import { getState, isEditable, NOTHING, setState } from "./store/store";

interface Shortcut {
  label: string;
  /** The first is the one shown. "Mod" is Ctrl, or Command on a Mac. */
  keys: string[];
  /** Absent where the browser or the canvas does the work. */
  run?: () => void;
  whileTyping?: boolean;
}

function dismiss(): void {
  if (getState().picker) setState({ picker: null });
  else if (isTyping()) (document.activeElement as HTMLElement).blur();
  else setState({ selection: NOTHING });
}

function saveWhatIsTyped(): void {
  // Some fields, such as a list's, take their text when they are left.
  const field = document.activeElement as HTMLElement | null;
  field?.blur();
  field?.focus();
  save();
}

export const SHORTCUTS: Shortcut[] = [
  { label: "Add a step", keys: ["/"], run: () => isEditable(getState()) && openPickerInMiddle() },
  { label: "Save a draft", keys: ["Mod S"], run: saveWhatIsTyped, whileTyping: true },
  {
    label: "Preview",
    keys: ["Mod Enter"],
    run: () => page.canEdit && togglePanel("preview"),
    whileTyping: true,
  },
  { label: "Undo", keys: ["Mod Z"], run: undo },
  { label: "Redo", keys: ["Mod Shift Z", "Mod Y"], run: redo },
  { label: "Copy", keys: ["Mod C"] },
  { label: "Cut", keys: ["Mod X"] },
  { label: "Paste", keys: ["Mod V"] },
  { label: "Duplicate", keys: ["Mod D"], run: duplicateSelection },
  { label: "Delete", keys: ["Delete", "Backspace"], run: deleteSelection },
  { label: "Select all", keys: ["Mod A"], run: selectAll },
  { label: "Select several", keys: ["Shift drag"] },
  { label: "Deselect", keys: ["Escape"], run: dismiss, whileTyping: true },
  { label: "Tidy up", keys: ["L"], run: tidy },
  { label: "Fit the flow", keys: ["F"], run: fitEverything },
  { label: "Zoom", keys: ["Mod scroll"] },
  { label: "Insert a variable in a text", keys: ["{{"] },
  { label: "Step through a conversation", keys: ["← →"] },
  { label: "Show shortcuts", keys: ["?"], run: () => setState({ dialog: { name: "shortcuts" } }) },
];

function isTyping(): boolean {
  return document.activeElement?.matches("input, textarea, select, [contenteditable]") ?? false;
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.altKey || event.isComposing || getState().dialog) return;
  const mod = event.ctrlKey || event.metaKey;
  const key = event.key?.length === 1 ? event.key.toUpperCase() : event.key;
  const keys = [mod && "Mod", mod && event.shiftKey && "Shift", key].filter(Boolean).join(" ");
  const shortcut = SHORTCUTS.find((candidate) => candidate.keys.includes(keys));
  if (!shortcut?.run || (isTyping() && !shortcut.whileTyping)) return;
  if (keys !== "Escape") event.preventDefault();
  shortcut.run();
}

function onCopy(event: ClipboardEvent): void {
  const text = selectionAsText();
  if (!text || isTyping() || getSelection()?.toString()) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", text);
  if (event.type === "cut") deleteSelection();
}

export function listenForShortcuts(): void {
  addEventListener("keydown", onKeyDown);
  addEventListener("copy", onCopy);
  addEventListener("cut", onCopy);
  addEventListener("paste", (event) => isTyping() || paste(event.clipboardData?.getData("text/plain") ?? ""));
  addEventListener("focusout", endGesture);
}

import { startCompletion } from "@codemirror/autocomplete";
import { Annotation, Transaction } from "@codemirror/state";
import { EditorView, placeholder as placeholderText } from "@codemirror/view";
import { Braces } from "lucide-react";
import { useEffectEvent, useLayoutEffect, useRef } from "react";
import { stepOf } from "../flow/catalog";
import { type Variable, variablesAt } from "../flow/variables";
import { selectedNode } from "../store/editing";
import { getState, isEditable, useBuilder } from "../store/store";
import { IconButton } from "../ui/IconButton";
import { extensionsFor, type TextKind } from "./editor";

interface Props {
  kind: TextKind;
  label: string;
  value: string;
  placeholder?: string;
  onChange: (text: string) => void;
}

const fromOutside = Annotation.define<boolean>();

function variablesHere(): Variable[] {
  const { draft, report, references } = getState();
  const node = selectedNode(getState());
  if (!node) return [];
  const secrets = stepOf(node).type === "http" ? references.secrets : [];
  return [
    ...variablesAt(draft.flow, report, node.id),
    ...secrets.map(({ name }) => ({ path: `secret.${name}`, origin: "secret" })),
  ];
}

/** A text field that completes the variables which exist at the selected node. */
export function TextEditor({ kind, label, value, placeholder = "", onChange }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const editable = useBuilder(isEditable);
  const report = useEffectEvent(onChange);
  const currentValue = useEffectEvent(() => value);

  useLayoutEffect(() => {
    const editor = new EditorView({
      doc: currentValue(),
      parent: host.current ?? undefined,
      extensions: [
        extensionsFor(kind, variablesHere),
        placeholder ? placeholderText(placeholder) : [],
        EditorView.editable.of(editable),
        EditorView.contentAttributes.of({ "aria-label": label, spellcheck: String(kind === "text") }),
        EditorView.updateListener.of(({ docChanged, focusChanged, transactions, state }) => {
          if (docChanged && !transactions.some((change) => change.annotation(fromOutside)))
            report(state.doc.toString());
          if (focusChanged && kind === "path" && editor.hasFocus && !state.doc.length)
            startCompletion(editor);
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [kind, label, placeholder, editable]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: value },
      annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value]);

  function insertVariable() {
    const editor = view.current;
    if (!editor) return;
    editor.focus();
    editor.dispatch(editor.state.replaceSelection("{{"));
    startCompletion(editor);
  }

  return (
    <div className={`text-editor ${kind}`}>
      <div ref={host} />
      {kind === "text" && editable && (
        <IconButton icon={Braces} label="Insert a variable" keys="{{" onClick={insertVariable} />
      )}
    </div>
  );
}

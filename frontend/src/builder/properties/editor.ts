/** CodeMirror's set-up for each kind of text. */

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionSource,
  closeBrackets,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript, javascriptLanguage } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  keymap,
  lineNumbers,
  MatchDecorator,
  tooltips,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Variable } from "../flow/variables";

export type TextKind = "line" | "text" | "path" | "json" | "script" | "expression";
type Variables = () => Variable[];

const placeholderMarks = new MatchDecorator({
  regexp: /\{\{[^{}"]+\}\}/g,
  decoration: Decoration.mark({ class: "cm-variable" }),
});

const markedPlaceholders = ViewPlugin.define(
  (view) => ({
    marks: placeholderMarks.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = placeholderMarks.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const oneLine = EditorState.transactionFilter.of((change) =>
  change.newDoc.lines > change.startState.doc.lines && change.isUserEvent("input")
    ? {
        changes: {
          from: 0,
          to: change.startState.doc.length,
          insert: change.newDoc.toString().replace(/\n/g, " ").trim(),
        },
      }
    : change,
);

function choices(variables: Variable[], label = (path: string) => path): Completion[] {
  return variables.map(({ path, origin }, n) => ({
    label: label(path),
    detail: origin,
    boost: -Math.min(n, 99),
  }));
}

function closePlaceholder(view: EditorView, { label }: Completion, from: number, to: number): void {
  const closed = view.state.sliceDoc(to, to + 2) === "}}";
  view.dispatch({
    changes: { from, to: closed ? to + 2 : to, insert: `${label}}}` },
    selection: { anchor: from + label.length + 2 },
    userEvent: "input.complete",
  });
}

const inPlaceholder =
  (variables: Variables): CompletionSource =>
  (context) => {
    const typed = context.matchBefore(/\{\{[^{}\s]*/);
    const options = typed
      ? choices(variables()).map((choice) => ({ ...choice, apply: closePlaceholder }))
      : [];
    return typed && { from: typed.from + 2, options, validFor: /^[^{}\s]*$/ };
  };

function inScript(variables: Variables): CompletionSource {
  const address = (path: string) =>
    path.startsWith("input.") ? `UO_Data.${path}` : `UO_Data.session_storage.${path}`;
  return (context) => {
    const typed = context.matchBefore(/[\w$.]+/);
    const reachable = variables().filter(({ path }) => !/^(sys|secret)\./.test(path));
    return typed && { from: typed.from, options: choices(reachable, address) };
  };
}

export function extensionsFor(kind: TextKind, variables: Variables): Extension[] {
  const completing = (source: CompletionSource) =>
    autocompletion({ override: [source], icons: false, interactionDelay: 0 });
  const template = [markedPlaceholders, completing(inPlaceholder(variables))];
  const code = [syntaxHighlighting(classHighlighter), bracketMatching(), indentOnInput()];
  const script = [
    code,
    javascript(),
    closeBrackets(),
    javascriptLanguage.data.of({ autocomplete: inScript(variables) }),
    autocompletion({ icons: false }),
  ];
  const own = {
    line: [template, oneLine],
    text: template,
    path: [completing(() => ({ from: 0, options: choices(variables()) })), oneLine],
    json: [template, code, json()],
    script: [script, lineNumbers()],
    expression: script,
  }[kind];
  return [
    own,
    history(),
    EditorView.lineWrapping,
    tooltips({ parent: document.body }),
    // Mod-Enter is the builder's own.
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
      ...historyKeymap,
    ]),
  ];
}

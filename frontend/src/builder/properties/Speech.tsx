/** What a Start or Message says. Two fields hold it, and which of them is used decides who chooses the words. */

import { useState } from "react";
import { fieldsOf, readField } from "../flow/catalog";
import { asText, isBlank } from "../json";
import { setFields } from "../store/editing";
import type { Problem } from "../store/validation";
import type { FlowNode } from "../types";
import { Segments } from "../ui/Segments";
import { Field } from "./Field";
import { TextEditor } from "./TextEditor";

const MODES = {
  verbatim: {
    field: "messageContent",
    placeholder: "Hello! How can I help?",
    description: "Said word for word, and the flow goes straight on. Type `{{` to use a variable.",
  },
  generate: {
    field: "content",
    placeholder: "Greet the customer and ask what they need.",
    description:
      "Tell the model what to say. It picks the words, and the bot waits for a reply. This needs a provider.",
  },
};
type Mode = keyof typeof MODES;

/** The fields that `Speech` stands in for on this node. A node that has both texts shows them one by one. */
export function speechFields(node: FlowNode): string[] {
  const names = ["messageContent", "content", "mode"];
  const hasBoth = !isBlank(readField(node, "content")) && !isBlank(readField(node, "messageContent"));
  return !hasBoth && names.every((name) => name in fieldsOf(node)) ? names : [];
}

export function Speech({ node, problems }: { node: FlowNode; problems: Problem[] }) {
  const [instruction, words] = [
    asText(readField(node, "content")),
    asText(readField(node, "messageContent")),
  ];
  const text = instruction || words;
  const stated = node.data.mode === "generate" || node.data.mode === "verbatim" ? node.data.mode : undefined;
  const stored = stated ?? (instruction ? "generate" : words ? "verbatim" : undefined);
  const [picked, pick] = useState<Mode>("verbatim");
  const mode = stored ?? picked;
  const { placeholder, description } = MODES[mode];

  function write(as: Mode, typed: string) {
    pick(as);
    setFields(node.id, {
      content: undefined,
      messageContent: undefined,
      mode: undefined,
      [MODES[as].field]: typed || undefined,
    });
  }

  return (
    <Field
      name="speech"
      label="What the bot says"
      field={{ description }}
      value={text}
      onChange={() => {}}
      problems={problems}
    >
      <Segments
        label="Who picks the words"
        choices={{ verbatim: "These exact words", generate: "The model writes it" }}
        value={mode}
        onChange={(as) => write(as, text)}
      />
      <TextEditor
        kind="text"
        label="What the bot says"
        value={text}
        placeholder={placeholder}
        onChange={(typed) => write(mode, typed)}
      />
    </Field>
  );
}

import { post } from "../api";
import { asObject, asText, type JsonObject, patched, stringify } from "../json";
import { attempt, botOf, draftOf, replaceDraft, UNTITLED } from "./saving";
import { getState, setState } from "./store";
import { validate } from "./validation";

export function exportFile(): void {
  const { draft, stored } = getState();
  const text = `${stringify({ formatVersion: 1, ...botOf(draft) }, 2)}\n`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `${stored?.id ?? asText(draft.settings.name)}.json`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** The bytes, not the text: a browser would take any file for UTF-8. */
async function base64Of(file: File): Promise<string> {
  return btoa(
    Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""),
  );
}

export async function importFile(file: File): Promise<void> {
  const { bot, notes } = await post<{ bot: JsonObject; notes: string[] }>("visual-builder/import", {
    base64: await base64Of(file),
  });
  // A stored bot keeps the settings that the file does not have, and a bare flow has not even a name.
  const { stored, draft } = getState();
  const kept = stored ? draft.settings : undefined;
  const metadata = { ...asObject(kept?.metadata), ...asObject(bot.metadata) };
  replaceDraft(draftOf(patched(bot, { name: bot.name === UNTITLED ? undefined : bot.name, metadata }), kept));
  await validate();
  setState({ dialog: { name: "imported", notes } });
}

export function chooseFile(): void {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    accept: ".json,application/json",
  });
  input.onchange = () => input.files?.[0] && attempt(importFile(input.files[0]));
  input.click();
}

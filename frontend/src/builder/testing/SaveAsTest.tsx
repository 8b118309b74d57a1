import { FlaskConical } from "lucide-react";
import { useState } from "react";
import { attempt } from "../store/saving";
import { saveAsTest } from "./tests";

/** Give it a `key` that changes as the conversation grows, and it can be pressed again. */
export function SaveAsTest({ sessionId, disabled = false }: { sessionId: string; disabled?: boolean }) {
  const [state, setState] = useState<"idle" | "saving" | "saved">("idle");

  async function save() {
    setState("saving");
    try {
      await saveAsTest(sessionId);
      setState("saved");
    } catch (error) {
      setState("idle");
      throw error;
    }
  }

  return (
    <button
      type="button"
      className="text-button save-as-test"
      disabled={disabled || state !== "idle"}
      onClick={() => attempt(save())}
    >
      <FlaskConical /> {state === "saved" ? "Saved as a test" : "Save as test"}
    </button>
  );
}

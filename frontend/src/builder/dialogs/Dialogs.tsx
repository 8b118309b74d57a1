import { get } from "../api";
import { SHORTCUTS } from "../shortcuts";
import { adopt, botPath, save } from "../store/saving";
import { setState, useBuilder } from "../store/store";
import type { StoredBot } from "../types";
import { closeDialog, Modal } from "../ui/Modal";
import { useLoaded } from "../ui/useLoaded";
import { counted, MOD } from "../words";
import { Gallery } from "./Gallery";
import { Published } from "./Published";

function Shortcuts() {
  return (
    <Modal title="Shortcuts">
      <dl className="shortcuts">
        {SHORTCUTS.map(({ label, keys: [keys = ""] }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              {keys
                .replace("Mod", MOD)
                .split(" ")
                .map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
            </dd>
          </div>
        ))}
      </dl>
    </Modal>
  );
}

function Stale() {
  const stored = useBuilder((state) => state.stored);
  const { data: newest, error } = useLoaded("newest", () => get<StoredBot>(botPath(stored?.id ?? "")));
  return (
    <Modal title="Someone else saved first">
      <p>
        You began from version {stored?.version}, and the newest is now version {newest?.version ?? "…"}.
        Nothing was saved, and your edits are still on the canvas.
      </p>
      <p className="hint">{error ?? "If you save yours, theirs stays in the history."}</p>
      <div className="actions">
        <button
          type="button"
          className="button"
          onClick={() => setState({ dialog: null, panel: "versions" })}
        >
          Compare
        </button>
        <button type="button" className="button" disabled={!newest} onClick={() => newest && adopt(newest)}>
          Load theirs
        </button>
        <button
          type="button"
          className="button primary"
          disabled={!newest}
          onClick={() => save({ baseVersion: newest?.version })}
        >
          Save mine as the newest
        </button>
      </div>
    </Modal>
  );
}

function Notes({ heading, notes }: { heading: string; notes: string[] }) {
  if (!notes.length) return null;
  return (
    <section>
      <h3>{heading}</h3>
      <ul className="notes">
        {[...new Set(notes)].map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </section>
  );
}

function Imported({ notes }: { notes: string[] }) {
  const count = useBuilder((state) => state.draft.flow.nodes.length);
  const report = useBuilder((state) => state.report);
  const missing = report?.warnings.filter(({ code }) => code === "unknown_reference") ?? [];
  return (
    <Modal title={`Imported ${counted(count, "node")}`}>
      <p>Nothing is saved yet, and Undo brings back what was on the canvas.</p>
      <Notes heading="Missing on this server" notes={missing.map(({ message }) => message)} />
      <Notes heading="Errors to fix" notes={report?.errors.map(({ message }) => message) ?? []} />
      <Notes heading="Notes on the file" notes={notes} />
      <div className="actions">
        <button type="button" className="button primary" onClick={closeDialog}>
          Go to the canvas
        </button>
      </div>
    </Modal>
  );
}

const PLAIN = { templates: Gallery, shortcuts: Shortcuts, stale: Stale };

export function Dialogs() {
  const dialog = useBuilder((state) => state.dialog);
  if (!dialog) return null;
  if (dialog.name === "imported") return <Imported notes={dialog.notes} />;
  if (dialog.name === "published") return <Published assurances={dialog.assurances} />;
  const Dialog = PLAIN[dialog.name];
  return <Dialog />;
}

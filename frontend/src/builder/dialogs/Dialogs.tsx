import { SHORTCUTS } from "../shortcuts";
import { type Dialog, useBuilder } from "../store/store";
import { closeDialog, Modal } from "../ui/Modal";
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

export function Dialogs({ dialog }: { dialog: Dialog }) {
  if (dialog.name === "imported") return <Imported notes={dialog.notes} />;
  if (dialog.name === "published") return <Published assurances={dialog.assurances} />;
  return dialog.name === "templates" ? <Gallery /> : <Shortcuts />;
}

import { CircleCheck, Copy } from "lucide-react";
import { page } from "../page";
import { setSettings } from "../store/editing";
import { attempt, save } from "../store/saving";
import { isDirty, notify, setState, useBuilder } from "../store/store";
import { IconButton } from "../ui/IconButton";
import { closeDialog, Modal } from "../ui/Modal";

function Snippet({ label, text }: { label: string; text: string }) {
  // Browsers offer the clipboard only over HTTPS and on loopback.
  const copy = () => attempt(navigator.clipboard.writeText(text).then(() => notify("Copied.")));
  return (
    <div className="field">
      <div className="field-label">{label}</div>
      <div className="snippet">
        <code>{text}</code>
        {navigator.clipboard && <IconButton icon={Copy} label={`Copy: ${label}`} onClick={copy} />}
      </div>
    </div>
  );
}

async function makePublic(): Promise<void> {
  setSettings({ public: true });
  if (await save()) setState({ dialog: { name: "published" } });
}

export function Published({ assurances = [] }: { assurances?: string[] }) {
  const stored = useBuilder((state) => state.stored);
  const isPublic = useBuilder((state) => state.saved.settings.public === true);
  const mayChange = useBuilder((state) => page.canEdit && !isDirty(state));
  if (!stored) return null;
  const link = `${location.origin}/chat/${stored.id}`;
  return (
    <Modal title={`Version ${stored.liveVersion} is live`}>
      {assurances.map((assurance) => (
        <p key={assurance} className="assurance">
          <CircleCheck className="good" /> {assurance}
        </p>
      ))}
      {!isPublic && (
        <p className="banner">
          Only people who are signed in can chat with it.
          {mayChange && (
            <button type="button" className="text-button" onClick={makePublic}>
              Make it public
            </button>
          )}
        </p>
      )}
      <Snippet label="Chat page" text={link} />
      <Snippet
        label="Embed in a site"
        text={`<script src="${location.origin}/widget.js" data-bot="${stored.id}" async></script>`}
      />
      <p className="hint">To embed it, add the site under “Embedding and routing” in the bot's settings.</p>
      <div className="actions">
        <button type="button" className="button" onClick={closeDialog}>
          Keep editing
        </button>
        <a className="button primary" href={link} target="_blank" rel="noreferrer">
          Open the chat
        </a>
      </div>
    </Modal>
  );
}

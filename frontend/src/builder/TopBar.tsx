import {
  ArrowLeft,
  ChartNoAxesColumn,
  CircleCheck,
  Download,
  Ellipsis,
  FlaskConical,
  GitCompareArrows,
  History,
  Keyboard,
  LayoutTemplate,
  Link,
  type LucideIcon,
  Play,
  Settings,
  SunMoon,
  Upload,
} from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { entryOf } from "./flow/catalog";
import { asText } from "./json";
import { page } from "./page";
import { togglePanel } from "./panels";
import { publish } from "./review/publishing";
import { jumpTo, setSettings } from "./store/editing";
import { chooseFile, exportFile } from "./store/files";
import { attempt, save, UNTITLED } from "./store/saving";
import {
  getState,
  isDirty,
  isEditable,
  notify,
  type PanelName,
  type State,
  setState,
  useBuilder,
} from "./store/store";
import { toggleTheme } from "./theme";
import { IconButton } from "./ui/IconButton";
import { SeverityIcon } from "./ui/icons";
import { counted, titled } from "./words";

function statusOf(state: State): string {
  const { stored } = state;
  if (!page.canEdit) return "View only";
  if (state.checking) return "Checking the change…";
  if (!stored) return "Not saved yet";
  if (isDirty(state)) return "Unsaved changes";
  if (stored.liveVersion === null)
    return stored.version === null ? "No flow yet" : `Draft v${stored.version}`;
  return stored.version === stored.liveVersion
    ? `Live v${stored.version}`
    : `Draft v${stored.version} · live v${stored.liveVersion}`;
}

function openSettings(): void {
  const entry = entryOf(getState().draft.flow);
  if (!entry) {
    notify("Add a Start node first: it holds the bot's settings.", true);
    return;
  }
  // A panel that shows another version would hide the form.
  if (getState().overlay?.flow) setState({ panel: null, overlay: null });
  jumpTo(entry.id);
  requestAnimationFrame(() => document.querySelector(".bot-settings")?.scrollIntoView());
}

function PanelButton({ name, title, children }: { name: PanelName; title?: string; children: ReactNode }) {
  const isOpen = useBuilder((state) => state.panel === name);
  return (
    <button
      type="button"
      className="button quiet"
      title={title}
      aria-pressed={isOpen}
      onClick={() => togglePanel(name)}
    >
      {children}
    </button>
  );
}

/** On a narrow screen only its icon is left. */
function MinorPanelButton({ name, icon: Icon }: { name: PanelName; icon: LucideIcon }) {
  return (
    <PanelButton name={name} title={titled(name)}>
      <Icon /> <span className="minor-label">{titled(name)}</span>
    </PanelButton>
  );
}

function ProblemCount() {
  const report = useBuilder((state) => state.report);
  if (!report) return "Checking…";
  const severity = report.errors.length ? "error" : "warning";
  const count = report.errors.length || report.warnings.length;
  return (
    <>
      {count ? <SeverityIcon severity={severity} /> : <CircleCheck className="good" />}
      {count ? counted(count, severity) : "No problems"}
    </>
  );
}

function Menu() {
  const isLive = useBuilder((state) => Boolean(state.stored?.liveVersion));
  const show = (name: "templates" | "shortcuts" | "published") => () => setState({ dialog: { name } });
  const items: [LucideIcon, string, () => void, boolean][] = [
    [Link, "Share and embed", show("published"), isLive],
    [LayoutTemplate, "Templates", show("templates"), page.canEdit],
    [Upload, "Import a file", chooseFile, page.canEdit],
    [Download, "Export as JSON", exportFile, true],
    [SunMoon, "Light or dark", toggleTheme, true],
    [Keyboard, "Shortcuts", show("shortcuts"), true],
  ];
  return (
    <>
      <IconButton icon={Ellipsis} label="More" popoverTarget="menu" />
      <div id="menu" className="menu floating" popover="auto">
        {items.map(
          ([Icon, label, run, offered]) =>
            offered && (
              <button key={label} type="button" popoverTarget="menu" popoverTargetAction="hide" onClick={run}>
                <Icon /> {label}
              </button>
            ),
        )}
      </div>
    </>
  );
}

export function TopBar() {
  const name = useBuilder((state) => asText(state.draft.settings.name));
  const status = useBuilder(statusOf);
  const editable = useBuilder(isEditable);
  const saving = useBuilder((state) => state.saving || state.checking);
  useEffect(() => {
    document.title = `${name} · LiteBot`;
  }, [name]);
  return (
    <header className="top-bar">
      <a className="icon-button" href={page.botsUrl} aria-label="Back to the bots" title="Back to the bots">
        <ArrowLeft />
      </a>
      <h1>
        <input
          className="title-input"
          aria-label="Bot name"
          placeholder="Name this bot"
          value={name}
          readOnly={!editable}
          onFocus={(event) => name === UNTITLED && event.target.select()}
          onChange={(event) => setSettings({ name: event.target.value })}
        />
      </h1>
      <IconButton icon={Settings} label="Bot settings" onClick={openSettings} />
      <span className={status.startsWith("Live") ? "pill live" : "pill"} data-testid="status">
        {status}
      </span>
      <span className="spacer" />
      <PanelButton name="problems">
        <ProblemCount />
      </PanelButton>
      <MinorPanelButton name="versions" icon={History} />
      <MinorPanelButton name="analytics" icon={ChartNoAxesColumn} />
      {page.canEdit && (
        <>
          <MinorPanelButton name="replay" icon={GitCompareArrows} />
          <PanelButton name="tests">
            <FlaskConical /> Tests
          </PanelButton>
          <PanelButton name="preview">
            <Play /> Preview
          </PanelButton>
          <button type="button" className="button" disabled={saving} onClick={() => save()}>
            Save draft
          </button>
          <button
            type="button"
            className="button primary"
            disabled={saving}
            onClick={() => attempt(publish())}
          >
            Publish
          </button>
        </>
      )}
      <Menu />
    </header>
  );
}

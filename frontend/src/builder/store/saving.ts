/** Opening, saving and publishing a bot. */

import { ApiError, get, messageOf, post, request } from "../api";
import { fitFlow } from "../canvas/viewport";
import { entryOf, fieldsOf, loadCatalog, stepOf } from "../flow/catalog";
import { drawable, newNode } from "../flow/edit";
import { asObject, changedKeys, type JsonObject, pick, stringify } from "../json";
import { page } from "../page";
import type { Draft, Flow, References, Step, StoredBot } from "../types";
import { amendEveryDraft, edit, endGesture } from "./history";
import { mergedSettings } from "./merging";
import { getState, NOTHING, notify, setState } from "./store";

const NOT_SETTINGS = [
  "_visualFlow",
  "version",
  "liveVersion",
  "formatVersion",
  "isFlow",
  "warnings",
  "createdAt",
  "updatedAt",
];

export const UNTITLED = "Untitled bot";
/** Written out, so that undoing a change of a setting gives a value which a save can send. */
const NEW_BOT: JsonObject = {
  name: UNTITLED,
  description: "",
  provider: "",
  model: "",
  systemPrompt: "",
  tools: [],
  knowledgeBases: [],
  mcpServers: [],
  public: false,
  allowedOrigins: [],
  timeZone: "UTC",
  locale: "en-US",
  wording: {},
  assist: false,
  voiceRunsFlow: false,
  metadata: {},
  tests: [],
};

export const botPath = (id: string): string => `bots/${encodeURIComponent(id)}`;

/** A bot or an export as a draft. Settings that only its entry node has become the bot's. */
export function draftOf(bot: JsonObject, base = NEW_BOT): Draft {
  const flow = drawable(bot._visualFlow);
  const entry = entryOf(flow);
  const onEntry = Object.entries(entry?.data ?? {}).filter(
    ([name]) => entry && fieldsOf(entry)[name]?.["x-botSetting"],
  );
  const own = Object.entries(bot).filter(([name]) => !NOT_SETTINGS.includes(name));
  return { flow, settings: { ...base, ...Object.fromEntries([...onEntry, ...own]) } };
}

/** The draft as the body of a flow bot. */
export function botOf({ flow, settings }: Draft): JsonObject {
  return {
    ...settings,
    metadata: { ...asObject(settings.metadata), isVisualBuilder: true },
    _visualFlow: flow,
  };
}

function blankDraft(): Draft {
  const start = newNode({ nodes: [], edges: [] }, stepOf({ type: "start" }), { x: 0, y: 0 });
  return draftOf({ _visualFlow: { nodes: [start], edges: [] } });
}

export async function templateDraft(id: string): Promise<Draft> {
  const { flow, name, description, bot } = await get<JsonObject>(
    `visual-builder/templates/${encodeURIComponent(id)}`,
  );
  return draftOf({ name, description, ...asObject(bot), _visualFlow: flow });
}

const storedOf = ({ id, version, liveVersion }: StoredBot) => ({ id, version, liveVersion });

export async function loadReferences(): Promise<void> {
  setState({ references: await get<References>("visual-builder/references") });
}

export async function open(): Promise<void> {
  const [catalog, bot] = await Promise.all([
    get<Step[]>("visual-builder/steps"),
    page.botId ? get<StoredBot>(botPath(page.botId)) : null,
    loadReferences(),
  ]);
  loadCatalog(catalog);
  const saved = bot ? draftOf(bot) : blankDraft();
  const draft = !bot && page.templateId ? await templateDraft(page.templateId) : saved;
  const offersTemplates = !bot && !page.templateId && page.canEdit;
  setState({
    draft,
    saved,
    stored: bot && storedOf(bot),
    panel: bot && page.sessionId ? "conversation" : null,
    dialog: offersTemplates ? { name: "templates" } : null,
  });
}

/** Puts another draft on the canvas, as one edit that can be undone. A stored bot keeps its id. */
export function replaceDraft({ flow, settings }: Draft): void {
  const { stored } = getState();
  setState({ overlay: null, selection: NOTHING, dialog: null });
  edit(() => ({ flow, settings: stored ? { ...settings, id: stored.id } : settings }));
  fitFlow();
}

interface SaveOptions {
  publish?: boolean;
  /** Publishes although tests fail. */
  force?: boolean;
}

async function create(draft: Draft, { publish = false, force }: SaveOptions): Promise<StoredBot> {
  // A file whose bot exists here is saved as a copy, for which the server picks an id.
  const isCopy = getState().references.bots.some(({ id }) => id === draft.settings.id);
  const bot = await post<StoredBot>("bots", {
    ...botOf(draft),
    ...(isCopy && { id: undefined }),
    publish,
    force,
  });
  history.replaceState(null, "", `${location.pathname.replace(/\/?$/, "/")}${encodeURIComponent(bot.id)}/`);
  return bot;
}

/** Only what changed here is sent, so that a setting changed elsewhere meanwhile is not put back. */
export const unsaved = (settings: JsonObject): JsonObject =>
  pick(settings, changedKeys(getState().saved.settings, settings));

function update(id: string, draft: Draft, { publish = false, force }: SaveOptions): Promise<StoredBot> {
  const { saved, stored } = getState();
  // A flow that was laid out as it opened would otherwise become a version, though nobody changed it.
  const flow = stringify(draft.flow) === stringify(saved.flow) ? undefined : draft.flow;
  // A prompt bot goes on answering until its flow is published.
  const changes = unsaved(publish ? botOf(draft) : { ...draft.settings, _visualFlow: flow });
  return request("PUT", botPath(id), {
    ...changes,
    publish,
    force,
    baseVersion: stored?.version ?? 0,
    baseSettings: pick(saved.settings, Object.keys(changes)),
  });
}

/** What the server has changed since `base` enters every draft that had not changed it too. */
export function takeSettings(theirs: JsonObject, base = getState().saved.settings): void {
  amendEveryDraft(({ flow, settings }) => ({
    flow,
    settings: { ...mergedSettings(base, settings, theirs), id: theirs.id },
  }));
  setState(({ saved }) => ({ saved: { ...saved, settings: theirs } }));
}

function takeStored(bot: StoredBot, flow: Flow, base?: JsonObject): void {
  takeSettings(draftOf({ ...bot, _visualFlow: undefined }).settings, base);
  setState(({ saved }) => ({ saved: { ...saved, flow }, stored: storedOf(bot) }));
}

/** Whether it was saved. It tells of any failure itself, except that failing tests are thrown. */
export async function save(options: SaveOptions = {}): Promise<boolean> {
  if (getState().saving || !page.canEdit) return false;
  setState({ saving: true, dialog: null, toast: null });
  endGesture();
  try {
    const { draft, stored } = getState();
    const bot = await (stored ? update(stored.id, draft, options) : create(draft, options));
    takeStored(bot, draft.flow, draft.settings);
    const isNewVersion = bot.version !== stored?.version;
    if (!options.publish) notify(isNewVersion ? `Saved as version ${bot.version}.` : "Saved.");
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.code === "tests_failed") throw error;
    if (error instanceof ApiError && error.code.startsWith("stale_")) setState({ panel: "conflict" });
    else notify(`Not saved. ${messageOf(error)}`, true);
    return false;
  } finally {
    setState({ saving: false });
  }
}

/** Takes the newest version from the server. The edits made here stay one Undo away. */
export function adopt(bot: StoredBot): void {
  takeStored(bot, drawable(bot._visualFlow));
  replaceDraft(getState().saved);
}

/** Saves the edits made here after someone else's, whose other settings and tests stay. */
export function saveAfter(bot: StoredBot): Promise<boolean> {
  takeStored(bot, drawable(bot._visualFlow));
  return save();
}

export async function makeLive(version: number, force: boolean): Promise<void> {
  const { stored } = getState();
  if (!stored) return;
  await post(`${botPath(stored.id)}/versions/${version}/publish`, { force });
  setState({ stored: { ...stored, liveVersion: version } });
  notify(`Version ${version} is live.`);
}

/** Runs an action whose failure needs nothing but telling. */
export function attempt(action: Promise<unknown>): void {
  action.catch((error) => notify(messageOf(error), true));
}

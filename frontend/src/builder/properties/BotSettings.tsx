/** The bot's own settings, shown on its entry node. */

import type { ComponentType } from "react";
import { asObject, patched } from "../json";
import { setSettings } from "../store/editing";
import { useBuilder } from "../store/store";
import type { Schema } from "../types";
import { titled } from "../words";
import { Chips, LongText, Text } from "./controls/basic";
import type { ControlProps } from "./controls/control";
import { Field } from "./Field";
import { Fold } from "./Fold";

interface SettingProps extends Schema {
  name: string;
  title: string;
  /** The setting whose object holds this one. */
  within?: "metadata" | "wording";
  control?: ComponentType<ControlProps & { suggestions?: string[] }>;
  suggestions?: string[];
}

function Setting({ name, within, control: Control, suggestions, ...field }: SettingProps) {
  const stored = useBuilder((state) => state.draft.settings[within ?? name]);
  const props: ControlProps = {
    name,
    field,
    label: field.title,
    value: within ? asObject(stored)[name] : stored,
    // A save keeps the settings that it does not name, so a cleared one becomes empty.
    onChange: (value) =>
      setSettings(
        within ? { [within]: patched(asObject(stored), { [name]: value }) } : { [name]: value ?? "" },
      ),
  };
  return <Field {...props}>{Control && <Control {...props} suggestions={suggestions} />}</Field>;
}

const LOCALES = ["en-US", "en-GB", "en-IN", "de-DE", "es-ES", "fr-FR", "hi-IN", "it-IT", "nl-NL", "pt-BR"];

export function BotSettings() {
  const references = useBuilder((state) => state.references);
  const provider = useBuilder((state) => state.draft.settings.provider);
  const defaultModel = references.providers.find(({ name }) => name === provider)?.defaultModel;
  const ids = (items: { id: string }[]) => items.map(({ id }) => id);
  return (
    <section className="bot-settings form" aria-label="Bot settings">
      <div>
        <h2>Bot settings</h2>
        <p className="hint">These have no versions: they apply as soon as you save.</p>
      </div>
      <Setting name="name" title="Name" control={Text} />
      <Setting name="description" title="Description" control={LongText} />
      <Setting
        name="public"
        title="Public"
        type="boolean"
        description="Anyone with the link can chat, without signing in."
      />
      <Setting
        name="provider"
        title="Provider"
        x-control="provider"
        description="Needed only where a model writes or decides."
      />
      <Setting name="model" title="Model" control={Text} default={defaultModel} />
      <Fold title="Language and time">
        <Setting
          name="locale"
          title="Locale"
          control={Text}
          suggestions={LOCALES}
          description="How dates, numbers and phone numbers are read."
        />
        <Setting
          name="timeZone"
          title="Time zone"
          control={Text}
          suggestions={["UTC", ...Intl.supportedValuesOf("timeZone")]}
          description="Decides what “today” and “tomorrow” mean."
        />
        <Setting
          name="assist"
          title="Let the model help read answers"
          type="boolean"
          description="For answers that the plain reading does not settle."
        />
      </Fold>
      <Fold title="Built-in sentences">
        {Object.entries(references.wording).map(([key, sentence]) => (
          <Setting
            key={key}
            name={key}
            within="wording"
            title={titled(key)}
            control={Text}
            default={sentence}
          />
        ))}
      </Fold>
      <Fold title="Embedding and routing">
        <Setting
          name="allowedOrigins"
          title="Sites that may embed it"
          control={Chips}
          description="Such as `https://example.com`."
        />
        <Setting
          name="keywords"
          within="metadata"
          title="Keywords"
          control={Chips}
          description="A chat that names no bot comes here when it has one of these words."
        />
        <Setting
          name="routingGroup"
          within="metadata"
          title="Routing group"
          control={Text}
          description="Keywords switch a session only between bots of one group."
        />
      </Fold>
      <Fold title="Voice">
        <Setting
          name="voiceRunsFlow"
          title="Calls follow the flow"
          type="boolean"
          description="Otherwise a call is answered with the prompt and resources below."
        />
        <Setting name="systemPrompt" title="System prompt" control={LongText} />
        <Setting
          name="tools"
          title="Tools"
          control={Chips}
          suggestions={references.tools.map(({ name }) => name)}
        />
        <Setting
          name="knowledgeBases"
          title="Knowledge bases"
          control={Chips}
          suggestions={ids(references.knowledgeBases)}
        />
        <Setting
          name="mcpServers"
          title="MCP servers"
          control={Chips}
          suggestions={ids(references.mcpServers)}
        />
      </Fold>
    </section>
  );
}

/** Controls that pick something that exists on the server, or in the flow. */

import { get } from "../../api";
import { readField, stepOf, titleOf } from "../../flow/catalog";
import { connected, withFields, withoutErrorRoute } from "../../flow/edit";
import { ERROR, linksOf } from "../../flow/exits";
import { summaryOf } from "../../flow/summary";
import { asText } from "../../json";
import { page } from "../../page";
import { editFlow } from "../../store/history";
import { useBuilder } from "../../store/store";
import type { FlowNode, References, ToolSpec } from "../../types";
import { useLoaded } from "../../ui/useLoaded";
import { type Choice, Select, Text } from "./basic";
import type { ControlProps } from "./control";

const byName = ({ id, name }: { id: string; name?: string }): Choice => ({ value: id, label: name || id });

function pickerOf(noun: string, choicesIn: (references: References) => Choice[], none?: string) {
  return function Picker(props: ControlProps) {
    const choices = choicesIn(useBuilder((state) => state.references));
    return (
      <>
        <Select {...props} choices={choices} none={props.node && none} />
        {choices.length === 0 && page.canEdit && (
          <p className="hint">
            There are no {noun} yet.{" "}
            <a href={"/admin/"} target="_blank" rel="noreferrer">
              Add one in the admin
            </a>
          </p>
        )}
      </>
    );
  };
}

const ToolName = pickerOf("tools", ({ tools }) => tools.map(({ name }) => byName({ id: name })));

export const Provider = pickerOf(
  "providers",
  ({ providers }) =>
    providers.map(({ name, ready }) => ({ value: name, label: ready ? name : `${name} (not set up)` })),
  "The bot's provider",
);
export const AnyBot = pickerOf("bots", ({ bots }) => bots.map(byName));
export const FlowBot = pickerOf("flow bots", ({ bots }) => bots.filter((bot) => bot.isFlow).map(byName));
export const PromptBot = pickerOf("prompt bots", ({ bots }) => bots.filter((bot) => !bot.isFlow).map(byName));
export const KnowledgeBase = pickerOf("knowledge bases", ({ knowledgeBases }) => knowledgeBases.map(byName));
export const McpServer = pickerOf("MCP servers", ({ mcpServers }) => mcpServers.map(byName));
export const Group = pickerOf("groups", ({ groups }) => groups.map((id) => byName({ id })), "Any operator");

function useMcpTools(node: FlowNode | undefined): { data?: ToolSpec[]; error?: string } {
  const server = asText(node && readField(node, "server"));
  const exists = useBuilder((state) => state.references.mcpServers.some(({ id }) => id === server));
  return useLoaded(exists ? server : null, () =>
    get<ToolSpec[]>(`mcp-servers/${encodeURIComponent(server)}/tools`),
  );
}

/** The tool that a node names, `kind` being `tool` or `mcpTool`. */
export function usePickedTool(node: FlowNode | undefined, kind: string | undefined): ToolSpec | undefined {
  const registered = useBuilder((state) => state.references.tools);
  const served = useMcpTools(kind === "mcpTool" ? node : undefined).data;
  return (kind === "tool" ? registered : served)?.find(
    ({ name }) => node && name === readField(node, "toolName"),
  );
}

export function Tool(props: ControlProps) {
  const description = usePickedTool(props.node, "tool")?.description;
  return (
    <>
      <ToolName {...props} />
      {description && <p className="hint">{description}</p>}
    </>
  );
}

/** Until the server has listed its tools, or if it cannot, the name can be typed. */
export function McpTool(props: ControlProps) {
  const { data: tools, error } = useMcpTools(props.node);
  const note = error ?? tools?.find(({ name }) => name === props.value)?.description;
  return (
    <>
      {tools ? (
        <Select {...props} choices={tools.map(({ name }) => byName({ id: name }))} />
      ) : (
        <Text {...props} />
      )}
      {note && <p className={error ? "hint warning" : "hint"}>{note}</p>}
    </>
  );
}

const GO_TO = "node:";

/** The error route, whether the node has it as an edge or in `onError`. A chosen node becomes an edge. */
export function OnError({ label, value, node }: ControlProps) {
  const flow = useBuilder((state) => state.draft.flow);
  if (!node) return null;
  const { id } = node;
  const target = linksOf(flow).find((link) => link.source === id && link.exit === ERROR)?.target;
  const step = stepOf(node);
  const stored = asText(value);

  function choose(choice: string) {
    editFlow((current) => {
      const bare = withoutErrorRoute(current, id);
      if (choice.startsWith(GO_TO)) return connected(bare, id, ERROR, choice.slice(GO_TO.length));
      return withFields(bare, id, { onError: choice || undefined });
    });
  }

  return (
    <select
      aria-label={label}
      value={target ? GO_TO + target : stored}
      onChange={(event) => choose(event.target.value)}
    >
      <option value="">No route</option>
      <option value="fail">Stop the run</option>
      {((step.normalExit && !step.exitsFrom) || stored === "continue") && (
        <option value="continue">Carry on to the next node</option>
      )}
      {!target && !["", "fail", "continue"].includes(stored) && (
        <option value={stored}>{stored} (not found)</option>
      )}
      <optgroup label="Go to a node">
        {flow.nodes
          .filter((other) => other.id === target || (other.id !== id && !stepOf(other).entry))
          .map((other) => (
            <option key={other.id} value={GO_TO + other.id}>
              {[titleOf(other), summaryOf(other).text.slice(0, 40)].filter(Boolean).join(": ")}
            </option>
          ))}
      </optgroup>
    </select>
  );
}

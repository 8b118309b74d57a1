/** What the server sends and stores. Flows, nodes and edges may hold keys not named here, which are kept. */

import type { Json, JsonObject } from "./json";

export type Point = { x: number; y: number };
export type FlowNode = { id: string; type: string; data: JsonObject; position: Point };
export type FlowEdge = { id: string; source: string; target: string; sourceHandle?: string | null };
export type Flow = { nodes: FlowNode[]; edges: FlowEdge[] };

/** Everything that is edited and undone: the flow, and the rest of the bot. */
export interface Draft {
  flow: Flow;
  settings: JsonObject;
}

export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: Json;
  examples?: Json[];
  enum?: Json[];
  const?: Json;
  minimum?: number;
  maximum?: number;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  $ref?: string;
  $defs?: Record<string, Schema>;
  "x-control"?: string;
  "x-advanced"?: boolean;
  "x-hidden"?: boolean;
  "x-showIf"?: Record<string, Json[]>;
  "x-aliases"?: string[];
  "x-botSetting"?: boolean;
  "x-parametersOf"?: string;
}

export interface Step {
  type: string;
  label: string;
  category: string;
  description: string;
  icon: string;
  aliases: string[];
  schema: Schema;
  exits: string[];
  exitsFrom: string | null;
  normalExit: boolean;
  errorRoute: boolean;
  entry: boolean;
  summary: string[];
}

export interface Issue {
  code: string;
  message: string;
  nodeId?: string | null;
  field?: string | null;
}

export interface Report {
  errors: Issue[];
  warnings: Issue[];
  nodes: Record<string, { writes: string[] }>;
}

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Schema;
}

export interface References {
  tools: ToolSpec[];
  providers: { name: string; ready: boolean; defaultModel: string }[];
  bots: { id: string; name: string; isFlow: boolean }[];
  knowledgeBases: { id: string; name: string }[];
  mcpServers: { id: string }[];
  secrets: { name: string }[];
  groups: string[];
  wording: Record<string, string>;
}

export type StoredBot = JsonObject & { id: string; version: number | null; liveVersion: number | null };

export interface Version {
  version: number;
  createdAt: string;
  author: string | null;
  live: boolean;
}

export type Tone =
  "visited" | "current" | "failed" | "added" | "removed" | "changed" | "untested" | "traffic" | "idle";

export interface Mark {
  tone?: Tone;
  badge?: string;
  /** How heavily an edge is drawn, from 0 to 1. */
  weight?: number;
}

/** What a side panel draws on the canvas, by node and edge id. */
export interface Overlay {
  nodes: Map<string, Mark>;
  edges: Map<string, Mark>;
  /** Shown, read-only, in place of the draft. */
  flow?: Flow;
  caption?: string;
}

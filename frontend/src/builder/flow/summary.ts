/** What a node shows of its configuration. */

import { asText, isBlank, isObject, type Json, stringify } from "../json";
import type { FlowNode, Schema } from "../types";
import { spaced, titled } from "../words";
import { fieldsOf, readField, stepOf } from "./catalog";
import { rulesOf, ruleText } from "./rules";

export interface Summary {
  text: string;
  isCode: boolean;
  /** The lesser fields, and the variable that the node sets. */
  details: string[];
  writes: string;
}

function shown(value: Json | undefined, name: string, field: Schema): string {
  if (isBlank(value)) return "";
  if (Array.isArray(value))
    return value.map((item) => asText(isObject(item) ? item.label : item)).join(" · ");
  if (isObject(value))
    return Object.entries(value)
      .map(([key, inner]) => `${key} = ${asText(inner) || stringify(inner)}`)
      .join("; ");
  const title = field.title ?? titled(name);
  if (typeof value === "boolean") return value ? title : "";
  if (typeof value !== "string") return `${title}: ${value}`;
  if (field["x-control"] === "path" && !value.includes("{{")) return `{{${value}}}`;
  return field.enum && value !== value.toUpperCase() ? spaced(value) : value.trim().slice(0, 200);
}

export function summaryOf(node: FlowNode): Summary {
  const step = stepOf(node);
  const fields = fieldsOf(node);
  const withControl = (control: string) =>
    Object.keys(fields).find((name) => fields[name]?.["x-control"] === control);
  const [rules, variable] = [withControl("rules"), withControl("variable")];
  const parts = [...new Set([...step.summary, withControl("options") ?? "label"])]
    .filter((name) => ![rules, variable, step.exitsFrom, "label"].includes(name))
    .map((name) => ({ name, field: fields[name] ?? {} }))
    .filter(({ field }) => !(rules && field["x-hidden"]))
    .map(({ name, field }) => ({ field, text: shown(readField(node, name), name, field) }));
  if (rules) {
    const joint = asText(node.data.logic).toUpperCase() === "OR" ? " or " : " and ";
    parts.unshift({ field: {}, text: rulesOf(node, rules).map(ruleText).join(joint) });
  }
  const [first, ...rest] = parts.filter(({ text }) => text);
  return {
    text: first?.text ?? "",
    isCode: ["script", "expression"].includes(first?.field["x-control"] ?? ""),
    details: rest.map(({ text }) => text),
    writes: variable ? asText(readField(node, variable) ?? fields[variable]?.default) : "",
  };
}

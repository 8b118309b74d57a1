/** A condition's tests, whether it holds one in its own fields or a list of them. */

import { asList, asObject, asText, isBlank, type JsonObject, patched, pick } from "../json";
import type { FlowNode } from "../types";
import { spaced } from "../words";

export const RULE_FIELDS = ["variable", "operator", "value", "caseSensitive"];
export const WITHOUT_VALUE = ["exists", "notExists", "isEmpty"];

const OPERATOR_WORDS: Record<string, string> = {
  equals: "is",
  notEquals: "is not",
  notContains: "does not contain",
  greaterThan: "is more than",
  lessThan: "is less than",
  greaterThanOrEqual: "is at least",
  lessThanOrEqual: "is at most",
  notExists: "does not exist",
};

export const operatorLabel = (operator: string): string => OPERATOR_WORDS[operator] ?? spaced(operator);

export function rulesOf(node: FlowNode, field: string): JsonObject[] {
  const own = patched({}, pick(node.data, RULE_FIELDS));
  const rules = [...(isBlank(node.data.variable) ? [] : [own]), ...asList(node.data[field]).map(asObject)];
  // The node's own `caseSensitive` holds for all its rules.
  return node.data.caseSensitive ? rules.map((rule) => ({ ...rule, caseSensitive: true })) : rules;
}

export function ruleText({ variable, operator = "equals", value, caseSensitive }: JsonObject): string {
  const compared = WITHOUT_VALUE.includes(asText(operator)) ? "" : asText(value);
  return `{{${asText(variable) || "…"}}} ${operatorLabel(asText(operator))} ${compared}${caseSensitive ? " (same case)" : ""}`.trim();
}

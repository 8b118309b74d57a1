/**
 * A node's size and the places of its exits, worked out without the DOM. Layout needs them before anything
 * is drawn, and they let the canvas leave out the nodes that are off screen. canvas.css draws to them.
 */

import type { FlowNode } from "../types";
import { exitLabel, exitsOf, NORMAL } from "./exits";
import { type Summary, summaryOf } from "./summary";

export const NODE_WIDTH = 240;
export const HEADER = 40;
const LINE = 17;
const DETAILS = 22;
const PADDING = 8;
const EXITS = 26;
const CHARACTERS_IN_A_LINE = 36;

export interface Shape {
  width: number;
  height: number;
  summary: Summary;
  lines: number;
  exits: { name: string; label: string; x: number; width: number; known: boolean }[];
  showsExits: boolean;
}

/** `stray` are the handles of edges that name no exit: they are drawn, so that they can be mended. */
export function shapeOf(node: FlowNode, stray: string[] = []): Shape {
  const summary = summaryOf(node);
  const names = [...exitsOf(node), ...stray];
  const labels = names.map((name) => exitLabel(node, name));
  const needs = labels.map((label) => Math.min(Math.max(label.length * 6.5 + 18, 56), 130));
  const needed = needs.reduce((sum, need) => sum + need, 0);
  const width = Math.max(NODE_WIDTH, Math.ceil(needed / 16) * 16);
  let left = 0;
  const exits = names.map((name, n) => {
    const share = (needs[n] ?? 0) + (width - needed) / names.length;
    left += share;
    return { name, label: labels[n] ?? "", x: left - share / 2, width: share, known: !stray.includes(name) };
  });
  const wrapped = summary.text
    .replace(/\{\{|\}\}/g, "")
    .split("\n")
    .map((line) => Math.ceil(line.length / CHARACTERS_IN_A_LINE));
  const lines = Math.min(
    3,
    wrapped.reduce((sum, count) => sum + count, 0),
  );
  const body = lines * LINE + (summary.details.length || summary.writes ? DETAILS : 0);
  const showsExits = names.some((name) => name !== NORMAL) || stray.length > 0;
  const height = HEADER + (body && body + PADDING) + (showsExits ? EXITS : 0);
  return { width, height, summary, lines, exits, showsExits };
}

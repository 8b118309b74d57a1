/** Reading a test's turns: in words, beside what the bot said, and with a failure accepted. */

import { asList, asObject, asText, isObject, type Json, patched, same } from "../json";
import { duration } from "../words";
import type { Failure, FlowTest, TestResult, TestTurn } from "./types";

const several = (value: Json | undefined): Json[] =>
  value == null ? [] : Array.isArray(value) ? value : [value];
const wording = (expected: Json): string => asText(isObject(expected) ? expected.contains : expected);

export const turnsOf = (test: FlowTest): TestTurn[] => asList(test.turns).map(asObject);
export const isSpoken = (turn: TestTurn): boolean => (turn.user ?? turn.operator ?? null) !== null;
export const expectedReplies = (turn: TestTurn): string[] => several(turn.bot).map(wording);

/** What begins a turn in which nobody writes. */
export function eventOf({ open, wait, approve, reject, release, retry }: TestTurn): string {
  if (open) return "The chat opens";
  if (approve) return "An operator approves";
  if (reject) return "An operator rejects";
  if (release) return "An operator hands it back";
  if (retry) return "An operator retries";
  return typeof wait === "number" && wait >= 1 ? `${duration(wait * 1000)} later` : "The wait ends";
}

/** What a turn checks besides its exact replies and its path, as pairs of a subject and a value. */
export function checksOf(turn: TestTurn): [string, string][] {
  const calls = asList(turn.calls).map(asObject);
  return [
    ...calls.map(({ tool, node, kind }) => ["calls", asText(tool ?? node ?? kind)]),
    ...several(turn.contains).map((part) => ["says", `“${asText(part)}”`]),
    ...Object.entries(asObject(turn.variables)).map(([name, value]) => [
      `${name} =`,
      asText(value) || "null",
    ]),
    ...["options", "output", "status", "error"].flatMap((name) =>
      turn[name] == null ? [] : [[name, asText(turn[name])]],
    ),
  ] as [string, string][];
}

/** What the bot said in each turn that was played. */
export const repliesByTurn = (turns: TestTurn[], { transcript, failure }: TestResult): string[][] =>
  turns
    .slice(0, failure?.turn)
    .map((_, n) =>
      transcript.filter(({ turn, role }) => turn === n + 1 && role === "bot").map(({ text }) => text),
    );

function acceptedTurn(turn: TestTurn, { expected, actual, message }: Failure): TestTurn | undefined {
  const variables = asObject(turn.variables);
  const variable = Object.keys(variables).find((name) =>
    message.startsWith(`Expected the variable "${name}"`),
  );
  if (variable !== undefined) return { ...turn, variables: { ...variables, [variable]: actual } };
  // A call that differs has no list on either side, and needs a result that only a person can give.
  if (!Array.isArray(actual)) return undefined;
  const field = ["path", "bot", "options"].find(
    (name) => turn[name] != null && same(several(turn[name]), expected),
  );
  if (field) return { ...turn, [field]: actual };
  if (!message.startsWith("Expected a reply with")) return undefined;
  const others = several(turn.contains).filter((part) => part !== expected);
  return patched(turn, { contains: others.length ? others : undefined, bot: actual });
}

/** The test expecting what happened instead, if that is a path, a reply, options or a variable. */
export function accepted(test: FlowTest, failure: Failure): FlowTest | undefined {
  const turns = turnsOf(test);
  const turn = acceptedTurn(turns[failure.turn - 1] ?? {}, failure);
  return turn && ({ ...test, turns: turns.with(failure.turn - 1, turn) } as FlowTest);
}

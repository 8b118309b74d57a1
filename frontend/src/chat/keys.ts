/** Safari ends the composition before it reports the Enter that ended it, and marks that key with this code. */
const INPUT_METHOD_KEY = 229;

/** Enter on its own: not with Shift, and not the one that accepts an input method's candidate. */
export function isEnter({ key, keyCode, shiftKey, isComposing }: KeyboardEvent): boolean {
  return key === "Enter" && !shiftKey && !isComposing && keyCode !== INPUT_METHOD_KEY;
}

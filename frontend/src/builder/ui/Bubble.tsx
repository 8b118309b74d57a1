import { memo } from "react";
import { renderMarkdown } from "../../chat/markdown";
import type { Message } from "../../chat/protocol";

export const Bubble = memo(function Bubble({ from, text }: { from: Message["role"]; text: string }) {
  return from === "user" ? (
    <div className="bubble user" dir="auto">
      {text}
    </div>
  ) : (
    <div className={`bubble bot ${from}`} ref={(bubble) => bubble?.replaceChildren(renderMarkdown(text))} />
  );
});

import "./styles/index.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { messageOf } from "./api";
import { page, root } from "./page";
import { listenForShortcuts } from "./shortcuts";
import { loadReferences, open } from "./store/saving";
import { getState, isDirty } from "./store/store";
import { validateAsEdited } from "./store/validation";
import { followTheme } from "./theme";

followTheme();
validateAsEdited();

open().then(
  () => {
    listenForShortcuts();
    addEventListener("beforeunload", (event) => isDirty(getState()) && event.preventDefault());
    // A missing tool or provider is added in another tab. If this fails, the pickers keep what they have.
    addEventListener("focus", () => loadReferences().catch(() => {}));
    createRoot(root).render(<App />);
  },
  (error) =>
    createRoot(root).render(
      <main className="empty" role="alert">
        <strong>The builder could not open</strong>
        {messageOf(error)}
        <a href={page.botsUrl}>Back to the bots</a>
      </main>,
    ),
);

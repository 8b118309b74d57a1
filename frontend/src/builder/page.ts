/** What the page that hosts the builder says about it. */

export const root = document.getElementById("builder") as HTMLElement;

export const page = {
  botId: root.dataset.botId ?? "",
  csrfToken: root.dataset.csrfToken ?? "",
  canEdit: root.dataset.canEdit?.toLowerCase() === "true",
  botsUrl: root.dataset.botsUrl ?? "/admin/",
  sessionId: new URLSearchParams(location.search).get("session") ?? "",
  templateId: new URLSearchParams(location.search).get("template"),
};

import { Widget } from "./widget";

const loading = Widget.load(document.currentScript as HTMLScriptElement);
loading.then(
  () => dispatchEvent(new Event("litebot:ready")),
  (error: Error) => console.error(`LiteBot: ${error.message}`),
);

/** Each method waits for the widget, so a page may call it as soon as the script has run. */
Object.assign(window, {
  LiteBot: {
    open: () => loading.then((widget) => widget.open()),
    close: () => loading.then((widget) => widget.close()),
    toggle: () => loading.then((widget) => widget.toggle()),
    reset: () => loading.then((widget) => widget.reset()),
  },
});

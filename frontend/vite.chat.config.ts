import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../static/chat",
    // The folder also holds files that are written by hand.
    emptyOutDir: false,
    // The first releases with light-dark().
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    lib: { entry: "src/chat/main.ts", formats: ["iife"], name: "LiteBotWidget", fileName: () => "widget.js" },
  },
});

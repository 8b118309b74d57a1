import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: "../static/builder",
    emptyOutDir: false,
    cssCodeSplit: false,
    modulePreload: false,
    chunkSizeWarningLimit: 1200,
    rolldownOptions: {
      // "use client" in the libraries means nothing to a bundle that runs only in browsers.
      checks: { moduleLevelDirective: false },
      input: "src/builder/main.tsx",
      output: { entryFileNames: "builder.js", assetFileNames: "builder[extname]" },
    },
  },
});

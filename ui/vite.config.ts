import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    target: ["safari16", "chrome111"],
    // The content security policy refuses data: URIs.
    assetsInlineLimit: 0,
    // One sheet keeps the cascade the same whichever screen loads first.
    cssCodeSplit: false,
    // The default is meant for a network; these files are read from the binary.
    chunkSizeWarningLimit: 800,
  },
});

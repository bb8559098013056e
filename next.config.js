/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  agentRules: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1", "**.test", "**.local", "10.*.*.*", "192.168.*.*"],
  images: { unoptimized: true },
  outputFileTracingRoot: import.meta.dirname,
  // The list of files that Next's own server needs is for a standalone build, and takes seconds to make.
  outputFileTracingExcludes: { "next-server": ["**"] },
  // `npm run typecheck` does that, and whoever only installs Tierhook need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    preloadEntriesOnStart: false,
    // The pages are built once for each version, and nothing reads the maps. Both would only make that slower.
    turbopackFileSystemCacheForBuild: false,
    turbopackSourceMaps: false,
  },
};

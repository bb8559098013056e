/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  agentRules: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1", "**.test", "**.local", "10.*.*.*", "192.168.*.*"],
  serverExternalPackages: ["@node-rs/argon2"],
  images: { unoptimized: true },
  // `npm run typecheck` covers the pages with everything else, so a user's first start does not wait for it.
  typescript: { ignoreBuildErrors: true },
  outputFileTracingRoot: import.meta.dirname,
  experimental: { preloadEntriesOnStart: false },
};

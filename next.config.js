/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  agentRules: false,
  devIndicators: false,
  allowedDevOrigins: ["127.0.0.1", "**.test", "**.local", "10.*.*.*", "192.168.*.*"],
  serverExternalPackages: ["@node-rs/argon2"],
  images: { unoptimized: true },
  outputFileTracingRoot: import.meta.dirname,
  experimental: { preloadEntriesOnStart: false },
};

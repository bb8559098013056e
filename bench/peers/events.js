export const TARGETS = Array.from({ length: 16 }, (_, n) => `target-${n}`);
export const SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;

/** Delivery number `n`: an event of its own, for one of the targets. Its envelope is about 700 bytes. */
export function job(n, prefix = "bench") {
  const target = TARGETS[n % TARGETS.length];
  return {
    target,
    event: {
      event: `bench.${target}`,
      event_id: `${prefix}-9f2b0c14-7e83-4a51-${String(n).padStart(12, "0")}`,
      occurred_at: "2026-08-20T12:34:10.789Z",
      source: { app: "cloud-drive-sync", version: "2.4.5", instance_id: "b71e4f9a-0c33-4d18-8f52-6a1b9e2d7c40" },
      scope: {
        pair_id: "3f7a1c68-2d4e-4f0b-9a11-8c5e6b0d2a94",
        pair_label: "Documents",
        account: { provider: "gdrive", email: "work@example.com" },
        local_path: "/home/me/Documents",
      },
      data: {
        uploaded: 1,
        deleted: 0,
        errors: 0,
        files: { uploaded: [`taxes/return ${n}.pdf`] },
        duration_seconds: 8.4,
      },
    },
  };
}

export const jobs = (count, from = 0) => Array.from({ length: count }, (_, n) => job(from + n));

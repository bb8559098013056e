export * from "@/lib/health/metrics";

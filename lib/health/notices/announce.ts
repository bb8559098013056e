export * from "@/lib/health/notices";

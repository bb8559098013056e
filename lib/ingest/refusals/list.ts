export * from "@/lib/ingest/refusals";

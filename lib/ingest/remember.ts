export * from "@/lib/ingest/discover";

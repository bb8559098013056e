export * from "@/lib/ingest/parse";

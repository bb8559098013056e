export * from "@/server/ingest";

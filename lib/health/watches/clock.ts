export * from "@/lib/queue/watches";

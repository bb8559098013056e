export * from "@/lib/queue/dead-letter";

export * from "@/lib/queue/prune";

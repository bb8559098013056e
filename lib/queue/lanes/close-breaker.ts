export * from "@/lib/queue/lanes/breaker";

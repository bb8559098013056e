export * from "@/lib/transport/failure-words";

export * from "@/lib/transport/sender";

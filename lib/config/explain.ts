export * from "@/lib/config/views";

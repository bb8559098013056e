export * from "@/lib/events/event";

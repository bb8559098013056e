export * from "@/lib/history/events/read";

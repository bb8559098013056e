export * from "@/lib/history/filter";

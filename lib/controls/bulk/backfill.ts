export * from "@/lib/controls/bulk/start";

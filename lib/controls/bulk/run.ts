export * from "@/lib/controls/bulk/jobs";

export * from "@/components/ui/code";

export * from "@/components/ui/layout";

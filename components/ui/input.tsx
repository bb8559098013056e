export * from "@/components/ui/field";

export * from "@/components/ui/states";

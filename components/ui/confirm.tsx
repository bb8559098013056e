export * from "@/components/ui/dialog";

export * from "@/components/lists/panel";

export * from "@/lib/routing/store";

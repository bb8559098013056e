export * from "@/lib/routing/current";

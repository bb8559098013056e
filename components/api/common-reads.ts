export * from "@/components/api/use-api";

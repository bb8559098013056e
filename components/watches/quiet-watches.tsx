export * from "@/components/sources/watches";
